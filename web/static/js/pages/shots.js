// The shot log, made to be worked from the keyboard.
import { download, send } from "../api.js";
import { ORIGINS, capital, duration, framesPerSecond } from "../format.js";
import { useBox, useKeys, usePages, useSettled } from "../hooks.js";
import { html, useEffect, useRef, useState } from "../lib.js";
import { Labels, Thumbnail } from "../parts/rows.js";
import * as ui from "../ui.js";

const { Badge, Button, Dialog, Empty, Facts, Field, Icon, Pager, Panel, Problem, Table } = ui;
const PAGE_SHOTS = 50;
const FORMATS = [
  ["edl", "EDL (CMX 3600)"],
  ["otio", "OpenTimelineIO"],
  ["ale", "Avid ALE"],
  ["csv", "CSV"],
  ["html", "Contact sheet (HTML)"],
];

export function Shots({ channel }) {
  const { operator } = useBox();
  const [text, setText] = useState("");
  const [starred, setStarred] = useState(false);
  const [chosenId, setChosenId] = useState(); // until one is chosen, the keys act on the newest
  const [range, setRange] = useState({});
  const [dialog, setDialog] = useState(null);
  const search = useRef();
  const pages = usePages("/shots", { channel: channel.name, q: useSettled(text), starred }, PAGE_SHOTS, 1000);
  const shots = pages.rows ?? [];
  const place = Math.max(
    0,
    shots.findIndex(({ id }) => id === chosenId),
  );
  const shot = shots[place];
  useEffect(() => {
    document.querySelector("tr[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }, [chosenId]);

  const change = (target, method, path, body) =>
    send(method, `/shots/${target.id}${path}`, body).then(pages.reload);
  const star = (target) => ui.attempt(() => change(target, "PATCH", "", { starred: !target.starred }));
  const move = (step) => () => setChosenId((shots[place + step] ?? shot)?.id);
  const editing = (action) => (operator && shot ? action : undefined);
  const marking = (end) =>
    shot && (() => setRange({ ...range, [end]: range[end]?.id === shot.id ? null : shot }));
  const actions = {
    s: editing(() => star(shot)),
    n: editing(() => setDialog({ view: NoteDialog, shot })),
    m: editing(() => ui.attempt(() => change(shot, "POST", "/merge"), "Merged with the next shot")),
    x: editing(() => setDialog({ view: SplitDialog, shot })),
    i: marking("first"),
    o: marking("last"),
    e: () => setDialog({ view: ExportDialog }),
  };
  const moves = {
    j: move(1),
    ArrowDown: move(1),
    k: move(-1),
    ArrowUp: move(-1),
    Escape: () => setChosenId(),
  };
  useKeys({ ...actions, ...moves, "/": () => search.current.focus() });

  return html`
    <div class="row toolbar">
      <${ui.Search}
        inputRef=${search}
        value=${text}
        onInput=${setText}
        aria-label="Search the shots"
        placeholder="Label, note or timecode: person 3, goal, 19:45"
      />
      <${ui.Toggle} on=${starred} onChange=${setStarred}>Starred<//>
      <span class="grow" />
      <${Pager} pages=${pages} />
      <${Button} icon="download" shortcut="E" onClick=${actions.e}>Export<//>
    </div>
    <section class="panel list" aria-label="Shots">
      <${Problem}>${pages.error}<//>
      <${Table} class="shots" headings=${["", "In", "Out", "Length", "Contents", ""]}>
        ${shots.map(
          (row) => html`
            <${Row}
              key=${row.id}
              shot=${row}
              chosen=${row === shot}
              range=${range}
              onChoose=${() => setChosenId(row.id)}
              onStar=${operator && (() => star(row))}
            />
          `,
        )}
      <//>
      ${
        pages.rows?.length === 0 &&
        html`<${Empty} icon="list-video" title=${text || starred ? "No shot matches" : "No shots yet"} />`
      }
    </section>
    <aside>${shot && html`<${Detail} shot=${shot} actions=${actions} />`}</aside>
    ${
      dialog &&
      html`
        <${dialog.view}
          shot=${dialog.shot}
          change=${change}
          channel=${channel.name}
          range=${range}
          onClose=${() => setDialog(null)}
        />
      `
    }
  `;
}

const Row = ({ shot, chosen, range: { first, last }, onChoose, onStar }) => html`
  <tr
    aria-selected=${chosen}
    onClick=${onChoose}
    class=${shot.id >= first?.id && shot.id <= last?.id ? "marked" : ""}
  >
    <td><${Thumbnail} shot=${shot} /></td>
    <td class="mono">${shot.timecode_in}<small>${shot.opening}</small></td>
    <td class="mono">
      ${shot.open ? html`<${Badge} tone="ok plain" icon="play">Running<//>` : shot.timecode_out}
    </td>
    <td>${duration((shot.last + 1 - shot.first) / framesPerSecond(shot.rate))}</td>
    <td class="contents">
      ${shot.id === first?.id && html`<${Badge} tone="solid">In<//>`}
      ${shot.id === last?.id && html`<${Badge} tone="solid">Out<//>`}
      <${Labels} labels=${shot.labels} />${shot.note && html`<p>${shot.note}</p>`}
    </td>
    <td>
      <button
        class="star"
        aria-label="Star"
        aria-pressed=${shot.starred}
        disabled=${!onStar}
        onClick=${onStar}
      >
        <${Icon} name="star" />
      </button>
    </td>
  </tr>
`;

function Detail({ shot, actions }) {
  const action = (key, text, icon) => html`
    <${Button} icon=${icon} shortcut=${key.toUpperCase()} disabled=${!actions[key]} onClick=${actions[key]}>
      ${text}
    <//>
  `;
  return html`
    <${Panel} title="Selected shot" class="shot" tools=${html`<small><kbd>↑</kbd> <kbd>↓</kbd> move</small>`}>
      <${Thumbnail} shot=${shot} />
      <div class="stack">
        <${Facts}
          rows=${{
            In: html`<span class="mono">${shot.timecode_in}</span>`,
            Out: html`<span class="mono">${shot.timecode_out}</span>`,
            Timecode: capital(ORIGINS[shot.timecode_origin]),
            "Opens with": capital(shot.opening),
          }}
        />
        ${shot.note && html`<p class="note">${shot.note}</p>`}
        <div class="actions">
          ${action("s", shot.starred ? "Unstar" : "Star", "star")}${action("n", "Note", "scroll-text")}
          ${action("m", "Merge next", "merge")}${action("x", "Split", "scissors")}
          ${action("i", "Mark in", "chevron-right")}${action("o", "Mark out", "chevron-left")}
        </div>
      </div>
    <//>
  `;
}

const NoteDialog = ({ shot, change, onClose }) => html`
  <${Dialog}
    title="Note on ${shot.timecode_in}"
    action="Save"
    onClose=${onClose}
    onSubmit=${(fields) => change(shot, "PATCH", "", fields)}
  >
    <${Field} label="Note">
      <input name="note" defaultValue=${shot.note} maxlength="2000" autocomplete="off" />
    <//>
  <//>
`;

const SplitDialog = ({ shot, change, onClose }) => html`
  <${Dialog}
    title="Split the shot"
    action="Split"
    onClose=${onClose}
    onSubmit=${(fields) => change(shot, "POST", "/split", fields)}
  >
    <${Field}
      label="First frame of the new shot"
      hint="After ${shot.timecode_in} and before ${shot.timecode_out}."
    >
      <input name="at" class="mono" defaultValue=${shot.timecode_in} autocomplete="off" required />
    <//>
  <//>
`;

function ExportDialog({ channel, range: { first, last }, onClose }) {
  const ends = { start: first?.timecode_in ?? "", end: last?.timecode_out ?? "" };
  // Timecodes come round every day, so marked shots are named by times just inside them.
  const inside = (shot) => new Date(500 * (shot.started_at + shot.ended_at)).toISOString();
  const justAfter = (shot) => new Date(Date.parse(inside(shot)) + 1).toISOString();
  const submit = (fields) => {
    const asMarked = fields.start === ends.start && fields.end === ends.end;
    const times = asMarked && { start: first && inside(first), end: last && justAfter(last) };
    return download("/export", { ...fields, ...times, channel });
  };
  return html`
    <${Dialog} title="Export the shots of ${channel}" action="Export" onSubmit=${submit} onClose=${onClose}>
      <${Field} label="Format"><${ui.Select} name="format" choices=${FORMATS} /><//>
      <${Field} label="From">
        <input name="start" class="mono" defaultValue=${ends.start} placeholder="the first shot" />
      <//>
      <${Field}
        label="To"
        hint="Timecodes such as 19:45:00:00, or times such as 2027-03-14T19:45. Mark in and Mark out fill them."
      >
        <input name="end" class="mono" defaultValue=${ends.end} placeholder="now" />
      <//>
    <//>
  `;
}
