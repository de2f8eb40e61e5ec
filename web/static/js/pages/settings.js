import { explain, get, send } from "../api.js";
import { moment, plural } from "../format.js";
import { useApi, useBox, useLoader } from "../hooks.js";
import { html, useState } from "../lib.js";
import { ADDRESS_HINT, SchemaForm, toPatch } from "../parts/schema-form.js";
import { Badge, Button, Confirmed, Dialog, Field, Icon, Panel, Problem, attempt } from "../ui.js";

export function Settings({ item }) {
  const { config, status, operator } = useBox();
  const schema = useApi("/config/schema").data;
  const history = useLoader(() => get("/config/history"), [status.revision]);
  const devices = useLoader(async () => (operator ? (await get("/devices")).devices : []), []).data ?? [];
  const [replaced, setReplaced] = useState(null); // the revision that is on its way out
  const [adding, setAdding] = useState(false);
  const names = Object.keys(config.channels);
  const name = item === "_box" ? undefined : names.includes(item) ? item : names[0];
  const applying = replaced === status.revision;
  const locked = !operator || applying;

  const follow = (reply) => (reply.applying ? setReplaced(reply.revision) : history.reload());
  const apply = (patch) => send("PATCH", "/config", patch).then(follow);
  const add = async (fields) => {
    await apply({ channels: { [fields.name]: { source: fields.source.trim() } } });
    location.assign(`#/settings/${fields.name}`);
  };
  const undo = () => attempt(() => send("POST", "/config/undo").then(follow));
  return html`
    <aside class="stack">
      <nav class="menu" aria-label="Settings of">
        ${names.map(
          (other) => html`
            <a href="#/settings/${other}" aria-current=${other === name}><${Icon} name="video" />${other}</a>
          `,
        )}
        <a href="#/settings/_box" aria-current=${!name}><${Icon} name="gauge" />The box</a>
      </nav>
      <${Button} icon="plus" disabled=${locked} onClick=${() => setAdding(true)}>Add channel<//>
      ${history.data && html`<${History} ...${history.data} onUndo=${!locked && undo} />`}
    </aside>
    ${
      schema &&
      html`
        <${Editor}
          key=${name}
          name=${name}
          schema=${schema}
          apply=${apply}
          applying=${applying}
          locked=${locked}
        />
      `
    }
    <datalist id="devices">
      ${[...devices, "demo"].map((device) => html`<option value=${device} />`)}
    </datalist>
    ${
      adding &&
      html`
        <${Dialog} title="Add a channel" action="Add" onSubmit=${add} onClose=${() => setAdding(false)}>
          <${Field} label="Name" hint="Letters, digits, - and _.">
            <input
              name="name"
              maxlength="32"
              placeholder="cam-2"
              autocomplete="off"
              autocapitalize="none"
              required
              onInput=${({ target }) => target.setCustomValidity(names.includes(target.value) ? "That name is taken." : "")}
            />
          <//>
          <${Field} label="Source" hint=${ADDRESS_HINT}>
            <input name="source" list="devices" autocomplete="off" autocapitalize="none" required />
          <//>
        <//>
      `
    }
  `;
}

function Editor({ name, schema, apply, applying, locked }) {
  const { config } = useBox();
  const [draft, setDraft] = useState({});
  const [error, setError] = useState(null);
  const { device, retention } = schema.properties;
  const block = name ? schema.$defs.Channel : { properties: { device, retention } };
  const changes = Object.keys(draft).length;
  const edit = (next) => (setDraft(next), setError(null));
  const submit = (event) => {
    event.preventDefault();
    apply(name ? { channels: { [name]: toPatch(draft) } } : toPatch(draft)).then(
      () => edit({}),
      (failure) => setError(explain(failure)),
    );
  };
  const effect = name
    ? `Applying restarts ${name}, and no other channel.`
    : "A new device restarts every channel.";
  return html`
    <div class="editor">
      <div class="row toolbar">
        <h2>${name ?? "The box"}</h2>
        ${
          applying
            ? html`<${Badge} icon="loader">Applying<//>`
            : html`<small>${changes ? `${plural(changes, "change")}. ${effect}` : ""}</small>`
        }
        <span class="grow" />
        ${
          name &&
          html`
            <${Confirmed}
              kind="quiet"
              icon="trash"
              label="Remove channel"
              disabled=${locked}
              question="Remove ${name}?"
              detail="Its shots and alarms are kept, and Undo brings it back."
              action="Remove"
              onConfirm=${() => apply({ channels: { [name]: null } })}
            />
          `
        }
        <${Button} disabled=${!changes} onClick=${() => edit({})}>Discard<//>
        <${Button} kind="primary" type="submit" form="settings" disabled=${!changes || locked}>Apply<//>
      </div>
      <${Problem}>${error}<//>
      <form id="settings" onSubmit=${submit}>
        <${SchemaForm}
          block=${block}
          definitions=${schema.$defs}
          values=${name ? config.channels[name] : config}
          draft=${draft}
          onDraft=${edit}
          disabled=${locked}
        />
      </form>
    </div>
  `;
}

const History = ({ saved, changes, onUndo }) => html`
  <${Panel}
    title="Changes"
    tools=${html`<${Button} icon="undo-2" disabled=${!onUndo || !changes.length} onClick=${onUndo}>Undo<//>`}
  >
    ${
      !saved &&
      html`<small>The service was started without --config, so changes last only until it stops.</small>`
    }
    ${changes.map(({ at, user, change }) => html`<p class="change">${change}<small>${user}, ${moment(at)}</small></p>`)}
    ${!changes.length && html`<small>Nothing to undo.</small>`}
  <//>
`;
