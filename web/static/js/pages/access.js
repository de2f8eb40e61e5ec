// One's own password and, for operators, the users, the API tokens and the audit log.
import { send, url } from "../api.js";
import { moment } from "../format.js";
import { useApi, useBox, usePages } from "../hooks.js";
import { html, useState } from "../lib.js";
import {
  Button,
  Confirmed,
  Dialog,
  Empty,
  Field,
  Form,
  Pager,
  Panel,
  Select,
  Table,
  attempt,
  toast,
} from "../ui.js";

const ROLES = [
  ["viewer", "Viewer"],
  ["operator", "Operator"],
];
const ROLE_HINT = "A viewer sees and exports. An operator can also change everything.";

export const Access = () =>
  html`<${Password} />${useBox().operator && html`<${Users} /><${Tokens} /><${Audit} />`}`;

const NewPassword = ({ name, label }) => html`
  <${Field} label=${label} hint="8 characters or more.">
    <input name=${name} type="password" autocomplete="new-password" minlength="8" required />
  <//>
`;

function Password() {
  const { data: session, reload } = useApi("/session");
  const [changes, setChanges] = useState(0);
  const change = async (fields) => {
    await send("PUT", "/session/password", fields);
    toast("Password changed. Your other browsers are logged out.");
    setChanges(changes + 1);
    reload();
  };
  return html`
    <${Panel} title="Your password">
      <${Form}
        key=${changes}
        action=${session?.has_password ? "Change password" : "Set password"}
        onSubmit=${change}
      >
        <input hidden autocomplete="username" value=${session?.user} />
        ${
          session?.has_password
            ? html`
                <${Field} label="Current password">
                  <input name="current" type="password" autocomplete="current-password" required />
                <//>
              `
            : html`
                <p class="muted">You logged in by a link. With a password you can log in from any browser.</p>
              `
        }
        <${NewPassword} name="new" label="New password" />
      <//>
    <//>
  `;
}

function Users() {
  const { data, reload } = useApi("/users");
  const [editing, setEditing] = useState(null);
  const save = ({ name, ...fields }) =>
    send("PUT", `/users/${encodeURIComponent(name)}`, fields).finally(reload);
  return html`
    <${Panel}
      title="Users"
      flush
      tools=${html`<${Button} icon="plus" onClick=${() => setEditing({})}>Add user<//>`}
    >
      <${Table} headings=${["Name", "Role", ""]}>
        ${data?.users.map(
          ({ name, role }) => html`
            <tr key=${name}>
              <td>${name}</td>
              <td>
                <${Select}
                  aria-label="Role of ${name}"
                  choices=${ROLES}
                  value=${role}
                  onChange=${(chosen) => attempt(() => save({ name, role: chosen }), "Role changed")}
                />
              </td>
              <td>
                <div class="row end">
                  <${Button}
                    kind="quiet"
                    icon="key-round"
                    label="Reset the password of ${name}"
                    onClick=${() => setEditing({ name })}
                  />
                  <${Confirmed}
                    kind="quiet"
                    icon="trash"
                    label="Remove ${name}"
                    question="Remove ${name}?"
                    detail="Their browsers are logged out at once."
                    action="Remove"
                    onConfirm=${() => send("DELETE", `/users/${name}`).then(reload)}
                  />
                </div>
              </td>
            </tr>
          `,
        )}
      <//>
      ${
        editing &&
        html`
          <${Dialog}
            title=${editing.name ? `Reset the password of ${editing.name}` : "Add a user"}
            action="Save"
            onSubmit=${(fields) => save({ ...fields, ...editing })}
            onClose=${() => setEditing(null)}
          >
            ${
              !editing.name &&
              html`
                <${Field} label="Name">
                  <input name="name" autocomplete="off" autocapitalize="none" required />
                <//>
                <${Field} label="Role" hint=${ROLE_HINT}><${Select} name="role" choices=${ROLES} /><//>
              `
            }
            <${NewPassword} name="password" label="Password" />
          <//>
        `
      }
    <//>
  `;
}

function Tokens() {
  const { data, reload } = useApi("/tokens");
  const [adding, setAdding] = useState(false);
  const [secret, setSecret] = useState(null);
  const create = async (fields) => {
    setSecret((await send("POST", "/tokens", fields)).token);
    reload();
  };
  const tools = html`
    <a class="more" href=${url("/openapi.json")} target="_blank">OpenAPI</a>
    <${Button} icon="plus" onClick=${() => setAdding(true)}>New token<//>
  `;
  return html`
    <${Panel} title="API tokens" flush tools=${tools}>
      ${
        data?.tokens.length
          ? html`
              <${Table} headings=${["Name", "Role", "Created", ""]}>
                ${data.tokens.map(
                  ({ id, name, role, created_at }) => html`
                    <tr key=${id}>
                      <td class="message">${name}</td>
                      <td>${role}</td>
                      <td class="mono">${moment(created_at)}</td>
                      <td>
                        <div class="row end">
                          <${Confirmed}
                            kind="quiet"
                            icon="trash"
                            label="Revoke ${name}"
                            question="Revoke ${name}?"
                            detail="Whatever uses this token stops working."
                            action="Revoke"
                            onConfirm=${() => send("DELETE", `/tokens/${id}`).then(reload)}
                          />
                        </div>
                      </td>
                    </tr>
                  `,
                )}
              <//>
            `
          : html`
              <${Empty} icon="key-round" title="No tokens">
                Scripts and monitoring use one in place of a login.
              <//>
            `
      }
      ${
        adding &&
        html`
          <${Dialog}
            title="New API token"
            action="Create"
            onSubmit=${create}
            onClose=${() => setAdding(false)}
          >
            <${Field} label="What it is for">
              <input name="name" maxlength="64" autocomplete="off" required />
            <//>
            <${Field} label="Role" hint=${ROLE_HINT}><${Select} name="role" choices=${ROLES} /><//>
          <//>
        `
      }
      ${
        secret &&
        html`
          <${Dialog}
            title="Copy the token now"
            action="Done"
            cancellable=${false}
            onClose=${() => setSecret(null)}
          >
            <${Field} label="Token" hint="It is not shown again. Send it as “Authorization: Bearer TOKEN”.">
              <input class="mono" readonly value=${secret} onFocus=${(event) => event.target.select()} />
            <//>
          <//>
        `
      }
    <//>
  `;
}

function Audit() {
  const pages = usePages("/audit", {}, 25, 2000);
  return html`
    <${Panel} title="Audit log" class="audit" flush tools=${html`<${Pager} pages=${pages} />`}>
      <${Table} headings=${["When", "Who", "From", "Action", "Detail"]}>
        ${pages.rows?.map(
          ({ id, at, user, address, action, detail }) => html`
            <tr key=${id}>
              <td class="mono">${moment(at)}</td>
              <td>${user}</td>
              <td class="mono muted">${address}</td>
              <td>${action}</td>
              <td class="message muted">${detail}</td>
            </tr>
          `,
        )}
      <//>
    <//>
  `;
}
