import { send } from "../api.js";
import { plural } from "../format.js";
import { useApi } from "../hooks.js";
import { html, useState } from "../lib.js";
import { Button, Confirmed, Dialog, Field, Panel, toast } from "../ui.js";

const describe = ({ length_m, width_m, cameras, graphics }) =>
  `${length_m} × ${width_m} m, ${plural(cameras.length, "camera")}, ${plural(graphics.length, "graphic")}`;

export function Venues({ channel, onRecalled }) {
  const { data, reload } = useApi("/venues");
  const [saving, setSaving] = useState(false);
  const save = ({ name }) => send("POST", "/venues", { name, channel }).then(reload);
  const recall = async (name) => {
    await send("POST", "/venues/recall", { name, channel });
    toast(`Recalled ${name}`);
    onRecalled();
  };
  return html`
    <${Panel}
      title="Venues"
      tools=${html`<${Button} icon="plus" onClick=${() => setSaving(true)}>Save venue<//>`}
    >
      ${data?.venues.map(
        ({ name, ...venue }) => html`
          <div class="row" key=${name}>
            <span class="grow clipped">
              ${name}
              <small>${describe(venue)}</small>
            </span>
            <${Confirmed}
              question="Recall ${name}?"
              action="Recall"
              onConfirm=${() => recall(name)}
              detail="It replaces the pitch size, cameras and graphics of ${channel}."
            >
              Recall
            <//>
            <${Confirmed}
              kind="quiet"
              icon="trash"
              label="Delete ${name}"
              question="Delete ${name}?"
              action="Delete"
              detail="No channel changes."
              onConfirm=${() => send("DELETE", `/venues/${encodeURIComponent(name)}`).then(reload)}
            />
          </div>
        `,
      )}
      ${
        !data?.venues.length &&
        html`
          <small>A venue keeps the pitch's size, camera positions and graphics for the next visit.</small>
        `
      }
      ${
        saving &&
        html`
          <${Dialog} title="Save this venue" action="Save" onSubmit=${save} onClose=${() => setSaving(false)}>
            <${Field} label="Name" hint="It replaces a venue of the same name.">
              <input name="name" maxlength="64" autocomplete="off" required />
            <//>
          <//>
        `
      }
    <//>
  `;
}
