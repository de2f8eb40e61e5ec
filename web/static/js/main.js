import { get, setCsrfToken } from "./api.js";
import { sleep } from "./hooks.js";
import { html, render } from "./lib.js";
import { Login } from "./pages/login.js";
import { Shell } from "./shell.js";

const RETRY_MS = 1000;

async function start() {
  if (location.pathname === "/login") return html`<${Login} />`;
  let session;
  while (!(session = await get("/session").catch(() => sleep(RETRY_MS))));
  setCsrfToken(session.csrf_token);
  return html`<${Shell} session=${session} />`;
}

render(await start(), document.body);
