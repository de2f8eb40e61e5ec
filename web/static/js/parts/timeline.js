// A channel's history in lanes. Drag across it or turn the wheel to zoom; click for a moment's evidence.
import { alarmName, clock } from "../format.js";
import { useApi, useLatest, useSize } from "../hooks.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../lib.js";
import { Button, Panel, Segments } from "../ui.js";

const LANES = ["Shots", "Cut score", "Key score", "Pitch lock", "Alarms"];
const LANE_PX = 28;
const AXIS_PX = 24;
const SPANS = { 60: "1 min", 600: "10 min", 3600: "1 h", 21600: "6 h", 86400: "24 h" };
const [MIN_SPAN_S, MAX_SPAN_S] = [10, 86400];
const WHEEL_ZOOM = 1.25;
const DRAG_PX = 6;

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

export function Timeline({ channel, moment, onMoment }) {
  const [view, setView] = useState({ span_s: 60 }); // without an `end`, it follows the present
  const everyMs = view.end ? null : Math.max(1000, view.span_s);
  const { data } = useApi(`/channels/${channel}/timeline`, view, everyMs);
  const holder = useRef();
  const { width } = useSize(holder);
  const plot = useRef();

  const show = (start, end) => {
    const span_s = Math.min(MAX_SPAN_S, Math.max(MIN_SPAN_S, end - start));
    setView({ span_s, end: (start + end + span_s) / 2 });
  };
  const zoom = (factor, about) => {
    const end = view.end ?? data?.end;
    const pivot = about ?? end - view.span_s / 2;
    const span_s = Math.min(MAX_SPAN_S, Math.max(MIN_SPAN_S, factor * view.span_s));
    const staysLive = !view.end && (factor > 1 || about === undefined);
    setView(staysLive ? { span_s } : { span_s, end: pivot + ((end - pivot) * span_s) / view.span_s });
  };
  const pan = (share) => data && show(data.start + share * view.span_s, data.end + share * view.span_s);
  const latest = useLatest({ data, moment, onMoment, show, zoom });

  useLayoutEffect(() => {
    plot.current = createPlot(holder.current, latest);
    return () => plot.current.destroy();
  }, []);
  useEffect(() => plot.current.setSize({ width, height: LANES.length * LANE_PX + AXIS_PX }), [width]);
  useEffect(() => data && plot.current.setData(columns(data)), [data, moment]);

  const tools = html`
    <${Button} kind="quiet" icon="chevron-left" label="Earlier" onClick=${() => pan(-0.5)} />
    <${Button}
      kind="quiet"
      icon="chevron-right"
      label="Later"
      disabled=${!view.end}
      onClick=${() => pan(0.5)}
    />
    <${Button} kind="quiet" icon="minus" label="Zoom out" onClick=${() => zoom(2)} />
    <${Button} kind="quiet" icon="plus" label="Zoom in" onClick=${() => zoom(0.5)} />
    <${Segments}
      label="Follow the last"
      choices=${SPANS}
      value=${view.end ? null : String(view.span_s)}
      onChange=${(span) => setView({ span_s: Number(span) })}
    />
  `;
  return html`
    <${Panel} title="Timeline" class="timeline" tools=${tools}>
      <ul>
        ${LANES.map((lane) => html`<li style=${{ height: `${LANE_PX}px` }}>${lane}</li>`)}
      </ul>
      <div class="plot" ref=${holder} data-span=${data && Math.round(data.end - data.start)} />
    <//>
  `;
}

// Jitter can leave one step without a row. A longer gap is one in the signal, and breaks the curve.
const follows = (row, next, stepS) => next && next.at - row.at <= 2 * stepS;

function columns({ scores, step_s }) {
  const rows = scores.flatMap((row, index) => {
    const gap = { at: row.at + step_s, cut_score: null, key_score: null };
    return follows(row, scores[index + 1], step_s) ? [row] : [row, { ...row, at: gap.at }, gap];
  });
  return ["at", "cut_score", "key_score"].map((key) => rows.map((row) => row[key]));
}

function createPlot(element, latest) {
  // Each score has its own scale, stretched so that 0 to 1 falls within its lane.
  const inLane = (lane) => ({ range: [-(LANES.length - 1 - lane + 0.1) / 0.8, (lane + 0.9) / 0.8] });
  const curve = (scale, stroke, paths) => ({
    scale,
    stroke,
    fill: `${stroke}40`,
    fillTo: 0,
    paths,
    points: { show: false },
  });
  const stepped = uPlot.paths.stepped({ align: 1 });
  const plot = new uPlot(
    {
      width: 0,
      height: 0,
      padding: [0, 0, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: DRAG_PX } },
      scales: {
        x: { range: () => [latest.current.data?.start ?? 0, latest.current.data?.end ?? 1] },
        cut: inLane(1),
        key: inLane(2),
      },
      series: [{}, curve("cut", colour("muted"), stepped), curve("key", colour("keyed"), stepped)],
      axes: [
        {
          size: AXIS_PX,
          space: 110,
          stroke: colour("muted"),
          font: '11px "JetBrains Mono"',
          grid: { stroke: colour("line"), width: 1 },
          ticks: { show: false },
          values: (self, ticks) =>
            ticks.map((at) =>
              Math.abs(self.valToPos(at, "x") - self.width / 2) < self.width / 2 - 28 ? clock(at) : "",
            ),
        },
      ],
      hooks: {
        draw: [(self) => latest.current.data && drawLanes(self, latest.current)],
        setSelect: [
          (self) => {
            const { left, width } = self.select;
            if (width) latest.current.show(self.posToVal(left, "x"), self.posToVal(left + width, "x"));
            self.setSelect({ width: 0, height: 0 }, false);
          },
        ],
      },
    },
    [[], [], []],
    element,
  );
  plot.over.onclick = (event) => latest.current.onMoment(plot.posToVal(event.offsetX, "x"));
  plot.over.onwheel = (event) => {
    event.preventDefault();
    latest.current.zoom(WHEEL_ZOOM ** Math.sign(event.deltaY), plot.posToVal(event.offsetX, "x"));
  };
  return plot;
}

function drawLanes(plot, { data, moment }) {
  const { ctx: pen, bbox } = plot;
  const [unit, lanePx] = [devicePixelRatio, bbox.height / LANES.length];
  const x = (at) => Math.round(Math.max(0, Math.min(bbox.width, plot.valToPos(at, "x", true))));
  const bar = (lane, from, to, fill, { gap = 0, share = 0.64, text = "", ink = colour("page") } = {}) => {
    const [left, width] = [x(from), Math.max(unit, x(to) - x(from) - gap * unit)];
    pen.fillStyle = fill;
    pen.fillRect(left, (lane + 0.82 - share) * lanePx, width, share * lanePx);
    pen.fillStyle = ink;
    if (pen.measureText(text).width + 12 * unit < width)
      pen.fillText(text, left + 6 * unit, (lane + 0.52) * lanePx);
  };
  pen.save();
  Object.assign(pen, { font: `600 ${11 * unit}px Inter`, textAlign: "left", textBaseline: "middle" });
  pen.fillStyle = colour("line");
  LANES.forEach((_, lane) => pen.fillRect(0, (lane + 1) * lanePx - unit, bbox.width, unit));
  const [shotFill, lockFill] = [colour("edge"), `${colour("ok")}80`];
  for (const shot of data.shots ?? []) bar(0, shot.started_at, shot.ended_at, shotFill, { gap: 2 });
  if (!data.shots)
    bar(0, data.start, data.end, shotFill, { text: "Zoom in to see each shot", ink: colour("text") });
  for (const span of data.spans) {
    bar(2, span.started_at, span.ended_at, `${colour("keyed")}50`, { text: "Keyed", ink: colour("text") });
  }
  data.scores.forEach((row, index) => {
    const next = data.scores[index + 1];
    const until = follows(row, next, data.step_s) ? next.at : row.at + data.step_s;
    if (row.locked) bar(3, row.at, until, lockFill, { share: 0.64 * row.locked });
  });
  for (const alarm of data.alarms) {
    bar(4, alarm.raised_at, alarm.cleared_at ?? data.end, colour(alarm.severity), {
      text: alarmName(alarm.kind),
    });
  }
  pen.fillStyle = colour("text");
  if (moment > data.start && moment < data.end) pen.fillRect(x(moment) - unit, 0, 2 * unit, bbox.height);
  pen.restore();
}
