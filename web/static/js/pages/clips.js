// Upload a file, watch it being analysed, and read what was found.
import { send, upload, url } from "../api.js";
import {
  alarmName,
  capital,
  count,
  duration,
  framesPerSecond,
  moment,
  percent,
  plural,
  score,
} from "../format.js";
import { useApi, useBox } from "../hooks.js";
import { html, useState } from "../lib.js";
import { Figure } from "../parts/evidence.js";
import { Labels } from "../parts/rows.js";
import { KeyBadge, SeverityBadge } from "../parts/states.js";
import * as ui from "../ui.js";

const { Badge, Empty, Facts, Meter, Panel, Problem } = ui;
const STATES = {
  waiting: ["", "clock", "Waiting"],
  running: ["", "loader", "Checking"],
  done: ["ok", "circle-check", "Done"],
  failed: ["critical", "octagon-alert", "Failed"],
};
const MAX_FIGURES = 300;

export function Clips({ item }) {
  const { data, reload } = useApi("/clips", {}, 700);
  const clips = data?.clips ?? [];
  const chosen = clips.find(({ id }) => id === item) ?? clips[0];
  return html`
    <aside class="stack">
      <${Uploader} onUploaded=${({ id }) => (location.assign(`#/clips/${id}`), reload())} />
      <nav class="menu" aria-label="Clips">
        ${clips.map((clip) => {
          const [tone, icon, text] = STATES[clip.state];
          return html`
            <a key=${clip.id} href="#/clips/${clip.id}" aria-current=${clip === chosen}>
              <span class="clipped grow">${clip.name}<small>${moment(clip.uploaded_at)}</small></span>
              <${Badge} tone="${tone} plain" icon=${icon}>${text}<//>
            </a>
          `;
        })}
      </nav>
    </aside>
    <div class="stack">
      ${
        chosen
          ? html`<${Result} key="${chosen.id} ${chosen.state}" clip=${chosen} onDeleted=${reload} />`
          : html`
              <${Empty} icon="file-search" title="No clips yet">
                A clip gets the same analyses as a live channel, in the processor's idle time.
              <//>
            `
      }
    </div>
  `;
}

function Uploader({ onUploaded }) {
  const { operator, status } = useBox();
  const [channel, setChannel] = useState("");
  const [sent, setSent] = useState(null);
  const start = async (file) => {
    setSent(0);
    await ui.attempt(() =>
      upload("/clips", { name: file.name, channel: channel || null }, file, setSent).then(onUploaded),
    );
    setSent(null);
  };
  const ready = operator && sent === null;
  const drop = (event) => {
    event.preventDefault();
    if (ready && event.dataTransfer.files[0]) start(event.dataTransfer.files[0]);
  };
  const choices = [
    ["", "Default settings"],
    ...status.channels.map(({ name }) => [name, `Settings of ${name}`]),
  ];
  return html`
    <div class="dropzone stack" onDragOver=${(event) => event.preventDefault()} onDrop=${drop}>
      <${ui.FileButton} kind="primary" disabled=${!ready} onFile=${start}>Upload a clip<//>
      <${ui.Select} aria-label="Settings to use" choices=${choices} value=${channel} onChange=${setChannel} />
      ${sent !== null && html`<${Meter} share=${sent} />`}
      <small>
        ${sent !== null ? `Uploading, ${percent(sent)}` : operator ? "or drop a video or a still here" : "Only operators can upload"}
      </small>
    </div>
  `;
}

function Result({ clip, onDeleted }) {
  const { operator } = useBox();
  const { summary, pictures } = useApi(`/clips/${clip.id}`).data ?? {};
  const tools = html`
    ${
      summary &&
      html`
        <a class="button" href=${url(`/clips/${clip.id}/report`)} download>
          <${ui.Icon} name="download" />Report
        </a>
      `
    }
    <${ui.Confirmed}
      kind="quiet"
      icon="trash"
      label="Delete"
      disabled=${!operator}
      question="Delete ${clip.name}?"
      detail="Its check stops, and its report goes too."
      action="Delete"
      onConfirm=${() => send("DELETE", `/clips/${clip.id}`).then(onDeleted)}
    />
  `;
  const picture = (name) => pictures.includes(name) && url(`/clips/${clip.id}/pictures/${name}`);
  const expected = clip.expected_frames ? ` of ${count(clip.expected_frames)}` : "";
  return html`
    <${Panel} title=${clip.name} class="named" tools=${tools}>
      <${Problem}>${clip.error}<//>
      ${
        ["waiting", "running"].includes(clip.state) &&
        html`
          <${Meter} share=${clip.expected_frames && clip.frames / clip.expected_frames} />
          <small>
            ${clip.state === "waiting" ? "Waiting for its turn, and for idle time" : `${count(clip.frames)}${expected} frames`}
          </small>
        `
      }
      ${summary && html`<${Overview} ...${summary} />`}
    <//>
    ${summary && html`<${Pictures} ...${summary} picture=${picture} />`}
  `;
}

const framesIn = (ranges) => ranges.reduce((sum, { first, last }) => sum + last - first + 1, 0);

function Overview({ frames, broken_frames, width, height, scan, rate, shots, chromakey, pitch, signal }) {
  const lanes = { Shots: shots, Keyed: chromakey?.spans, Pitch: pitch, Faults: signal };
  const bar = ({ first, last }) => html`
    <i
      title="Frames ${first} to ${last}"
      style=${{ left: `${(100 * first) / frames}%`, width: `${(100 * (last - first + 1)) / frames}%` }}
    />
  `;
  return html`
    <${Facts}
      rows=${{
        Format: `${width}x${height}${scan === "progressive" ? "p" : "i"} ${+framesPerSecond(rate).toFixed(3)} fps`,
        Length: duration(frames / framesPerSecond(rate)),
        Shots: shots?.length,
        "Chroma key": chromakey && html`<${KeyBadge} verdict=${chromakey} />`,
        "Pitch tracked": pitch && percent(framesIn(pitch) / frames),
        Faults: signal?.length,
      }}
    />
    ${chromakey?.reason && html`<small>Unsure of the key: ${chromakey.reason}.</small>`}
    <${Problem}>${broken_frames > 0 && `${plural(broken_frames, "frame")} could not be decoded whole.`}<//>
    <div class="lanes">
      ${Object.entries(lanes).map(
        ([name, ranges]) =>
          ranges &&
          html`<span>${name}</span>
            <div class="lane-${name.toLowerCase()}">${ranges.map(bar)}</div>`,
      )}
    </div>
  `;
}

function Pictures({ shots, chromakey, signal, picture }) {
  const frames = ({ first, last }) => `frames ${count(first)} to ${count(last)}`;
  const findings = [
    ...(chromakey?.spans ?? []).map(
      (span) => html`
        <${Figure} src=${picture(`keyed-${span.first}`)} alt="The keyed picture">
          <${Badge} tone="keyed" icon="layers">Keyed ${score(span.score)}<//>${frames(span)}
        <//>
      `,
    ),
    ...(signal ?? []).map(
      (fault) => html`
        <${Figure} src=${picture(`${fault.kind}-${fault.first}`)} alt=${capital(fault.kind)}>
          <${SeverityBadge} severity="major">${alarmName(fault.kind)}<//>${frames(fault)}
        <//>
      `,
    ),
    picture("pitch") &&
      html`
        <${Figure} src=${picture("pitch")} alt="The tracked markings">
          <${Badge} tone="ok" icon="lock">Pitch<//>the surest frame
        <//>
      `,
  ].filter(Boolean);
  const thumbnails = (shots ?? []).map(
    (shot) => html`
      <${Figure} src=${picture(`shot-${shot.first}`)} alt="Shot at ${shot.timecode_in}">
        <span class="mono">${shot.timecode_in}</span>${duration(shot.end_s - shot.start_s)}
        <${Labels} labels=${shot.labels} />
      <//>
    `,
  );
  return html`
    <${Gallery} title="Evidence" figures=${findings} /><${Gallery} title="Shots" figures=${thumbnails} />
  `;
}

const Gallery = ({ title, figures }) =>
  figures.length > 0 &&
  html`
    <${Panel}
      title=${title}
      class="gallery"
      tools=${figures.length > MAX_FIGURES && html`<small>the first ${MAX_FIGURES}; the report has all</small>`}
    >
      ${figures.slice(0, MAX_FIGURES)}
    <//>
  `;
