import { send } from "../api.js";
import { html } from "../lib.js";
import { Field, Form, Problem } from "../ui.js";

export function Login() {
  const logIn = (fields) => send("POST", "/session", fields).then(() => location.assign("/"));
  return html`
    <div class="login">
      <h1><img src="/static/logo.svg" alt="" />feedscope</h1>
      <div class="panel stack">
        <${Problem}>${location.hash === "#link-used" && "That link has been used or has expired."}<//>
        <${Form} action="Log in" onSubmit=${logIn}>
          <${Field} label="User">
            <input name="user" autocomplete="username" autocapitalize="none" required autofocus />
          <//>
          <${Field} label="Password">
            <input name="password" type="password" autocomplete="current-password" required />
          <//>
        <//>
      </div>
      <p class="muted">No password? On the box, run one of these.</p>
      <dl>
        <dt class="mono">feedscope login</dt>
        <dd>prints a link that logs in</dd>
        <dt class="mono">feedscope password</dt>
        <dd>sets one for the user admin</dd>
      </dl>
    </div>
  `;
}
