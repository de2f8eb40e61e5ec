// The frame around every page: navigation, the box's state, and the connection to it.
import { get, send } from "./api.js";
import { clock, plural } from "./format.js";
import { BoxContext, useBox, useListener, useLoader } from "./hooks.js";
import { html, useEffect, useState } from "./lib.js";
import { Access } from "./pages/access.js";
import { Alarms } from "./pages/alarms.js";
import { Channel } from "./pages/channel.js";
import { Clips } from "./pages/clips.js";
import { Logs } from "./pages/logs.js";
import { Multiviewer } from "./pages/multiviewer.js";
import { PitchTools } from "./pages/pitch.js";
import { Settings } from "./pages/settings.js";
import { Shots } from "./pages/shots.js";
import { System } from "./pages/system.js";
import { SeverityBadge, gravest } from "./parts/states.js";
import { Badge, Button, Empty, Icon, Toasts, attempt, classes } from "./ui.js";

const STATUS_EVERY_MS = 400;
const STATUS_TIMEOUT_MS = 2500;
const CONFIG_EVERY_MS = 5000; // a new revision is fetched at once; this only makes up for a failure
const PAGES = {
  "": { title: "Multiviewer", short: "Wall", icon: "layout-grid", view: Multiviewer },
  channel: { title: "Channel", icon: "monitor-play", view: Channel, perChannel: true },
  shots: { title: "Shot log", short: "Shots", icon: "list-video", view: Shots, perChannel: true },
  pitch: { title: "Pitch tools", short: "Pitch", icon: "land-plot", view: PitchTools, perChannel: true },
  clips: { title: "Check a clip", short: "Clips", icon: "file-search", view: Clips },
  alarms: { title: "Alarms", icon: "bell", view: Alarms },
  logs: { title: "Log", icon: "scroll-text", view: Logs },
  system: { title: "System", icon: "gauge", view: System },
  settings: { title: "Settings", icon: "sliders-horizontal", view: Settings },
  access: { title: "Access", icon: "key-round", view: Access },
};

// #/page/item
function useRoute() {
  const [hash, setHash] = useState(location.hash);
  useListener(window, "hashchange", () => setHash(location.hash));
  const [, key, item] = hash.split("/");
  return Object.hasOwn(PAGES, key) ? { key, item } : { key: "" };
}

// An alarm that rose before its mute was set is shown as muted too.
async function loadStatus() {
  const status = await get("/status", {}, STATUS_TIMEOUT_MS);
  for (const alarm of status.alarms) {
    alarm.muted ||= status.mutes.some(
      ({ channel, kind }) => channel === alarm.channel && kind === alarm.kind,
    );
  }
  return status;
}

export function Shell({ session }) {
  const { key, item } = useRoute();
  const polled = useLoader(loadStatus, [], STATUS_EVERY_MS);
  const status = polled.data;
  const settings = useLoader(async () => status && get("/config"), [status?.revision], CONFIG_EVERY_MS);
  const [lastChannel, setLastChannel] = useState();
  const page = PAGES[key];
  const named = (name) => status?.channels.find((channel) => channel.name === name);
  const channel = named(item) ?? named(lastChannel) ?? status?.channels[0];
  const alarms = status?.alarms.length ?? 0;
  useEffect(() => setLastChannel(channel?.name), [channel?.name]);
  useEffect(() => {
    document.title = `${alarms ? `(${alarms}) ` : ""}${page.title} · feedscope`;
  }, [alarms, page]);
  if (!settings.data) return html`<${Empty} icon="loader" title="Connecting">${polled.error}<//>`;

  const box = {
    session,
    status,
    operator: session.role === "operator",
    connected: !polled.error,
    config: settings.data,
    refresh: polled.reload,
  };
  return html`
    <${BoxContext.Provider} value=${box}>
      <${Rail} current=${key} />
      <header class="top">
        <h1>${page.title}</h1>
        <nav class="tabs" aria-label="Channels">
          ${
            page.perChannel &&
            status.channels.map(
              ({ name }) =>
                html`<a href="#/${key}/${name}" aria-current=${name === channel.name}>${name}</a>`,
            )
          }
        </nav>
        <${BoxState} />
      </header>
      <main class=${classes(`page-${key || "wall"}`, !box.connected && "disconnected")}>
        ${
          page.perChannel && !channel
            ? html`<${Empty} icon="video-off" title="No channels">Add one under Settings.<//>`
            : html`
                <${page.view}
                  key=${page.perChannel ? `${key}/${channel.name}` : key}
                  channel=${channel}
                  item=${item}
                />
              `
        }
      </main>
      <${Toasts} />
    <//>
  `;
}

function Rail({ current }) {
  const unseen = useBox().status.alarms.filter((alarm) => !alarm.acknowledged_at && !alarm.muted);
  return html`
    <nav class="rail" aria-label="Pages">
      <img src="/static/logo.svg" alt="feedscope" />
      ${Object.entries(PAGES).map(
        ([key, { title, short, icon }]) => html`
          <a href="#/${key}" aria-current=${key === current} title=${title}>
            <${Icon} name=${icon} />${short ?? title}
            ${key === "alarms" && unseen.length > 0 && html`<b class=${gravest(unseen).severity}>${unseen.length}</b>`}
          </a>
        `,
      )}
    </nav>
  `;
}

function BoxState() {
  const { status, session } = useBox();
  const logOut = () => attempt(() => send("DELETE", "/session").then(() => location.assign("/login")));
  const synchronised = status.clock_synchronised;
  return html`
    <div class="row">
      <${Health} />
      <span class="clock" title="The box's clock, in this browser's time zone">
        <time class="mono">${clock(status.now)}</time>
        <small>
          ${synchronised === null ? "sync unknown" : synchronised ? "synchronised" : "not synchronised"}
        </small>
      </span>
      <span class="user">${session.user}<small>${session.role}</small></span>
      <${Button} icon="log-out" label="Log out" kind="quiet" onClick=${logOut} />
    </div>
  `;
}

function Health() {
  const { status, connected } = useBox();
  if (!connected) return html`<${Badge} tone="critical solid" icon="unplug" role="alert">Connection lost<//>`;
  if (status.alarms.length) {
    const { severity } = gravest(status.alarms);
    return html`
      <a href="#/alarms">
        <${SeverityBadge} severity=${severity}>${plural(status.alarms.length, "alarm")}<//>
      </a>
    `;
  }
  if (!status.healthy)
    return html`<a href="#/system"><${Badge} tone="major" icon="loader">Not all running<//></a>`;
  return html`<${Badge} tone="ok" icon="circle-check">No alarms<//>`;
}
