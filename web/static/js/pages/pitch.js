// Work on a frozen frame. The box draws every trial, so what shows here is what the live picture gets.
import { explain, request, send } from "../api.js";
import { useApi, useBox, useKeys, useLoader } from "../hooks.js";
import { html, useEffect, useRef, useState } from "../lib.js";
import { PitchBadge } from "../parts/states.js";
import { readPicture } from "../parts/stream.js";
import { Easel } from "../pitch/easel.js";
import { useGraphicsTool } from "../pitch/graphics.js";
import { NO_MARKS, usable, useCalibrationTool, useClassifierTool } from "../pitch/marks.js";
import { Venues } from "../pitch/venues.js";
import { Badge, Button, Empty, Panel, Problem, Segments, Toggle, attempt } from "../ui.js";

const TOOLS = { graphics: "Graphics", classifier: "Grass and lines", calibration: "Calibrate" };
const STILL_WIDTH_PX = 1920;

export function PitchTools({ channel }) {
  const { operator, config } = useBox();
  if (!operator)
    return html`<${Empty} icon="lock" title="For operators">Log in as one to use the pitch tools.<//>`;
  if (!config.channels[channel.name]?.analyses.includes("pitch")) {
    return html`
      <${Empty} icon="land-plot" title="${channel.name} does not track the pitch">
        Turn that on under Settings.
      <//>
    `;
  }
  return html`<${Workbench} channel=${channel} size=${config.channels[channel.name].pitch} />`;
}

// Asks for one picture at a time, and then for the newest trial, however many came meanwhile.
function usePreview(stillId, layers, body) {
  const [result, setResult] = useState({});
  const queue = useRef({}).current;
  useEffect(() => {
    if (!stillId) return;
    queue.next = async () => {
      const query = { layers, width: STILL_WIDTH_PX };
      const response = await request("POST", `/stills/${stillId}/preview`, { query, body });
      setResult({ picture: await readPicture(await response.formData(), "still") });
    };
    queue.running ??= (async () => {
      while (queue.next) {
        const trial = queue.next;
        queue.next = null;
        await trial().catch((error) => setResult(({ picture }) => ({ picture, error: explain(error) })));
      }
      queue.running = null;
    })();
  }, [JSON.stringify([stillId, layers, body])]);
  return result;
}

function useGraphics(name) {
  const path = `/channels/${name}/graphics`;
  const stored = useApi(path);
  const [graphics, setGraphics] = useState([]);
  useEffect(() => stored.data && setGraphics(stored.data.graphics), [stored.data]);
  const saveGraphics = async (list) => {
    await attempt(() => send("PUT", path, { graphics: list }));
    stored.reload();
  };
  return { graphics, setGraphics, saveGraphics, reloadGraphics: stored.reload };
}

function Workbench({ channel, size }) {
  const [toolName, setToolName] = useState("graphics");
  const [marks, setMarks] = useState(NO_MARKS);
  const [showMask, setShowMask] = useState(true);
  const [showModel, setShowModel] = useState(true);
  const live = channel.state === "live";
  const frozen = useLoader(async () => (live ? send("POST", `/channels/${channel.name}/stills`) : null), []);
  const still = frozen.data;
  const freeze = () => live && (setMarks(NO_MARKS), frozen.reload());
  useEffect(() => void (still === null && freeze()), [live, still]);
  useKeys({ f: freeze });

  const artwork = useGraphics(channel.name);
  const layers = { graphics: ["graphics"], classifier: showMask ? ["mask"] : [], calibration: [] }[toolName];
  const { picture, error } = usePreview(still?.id, layers, {
    marks: usable(marks),
    graphics: artwork.graphics,
  });
  const apply = (next) => {
    setMarks(next);
    attempt(() => send("POST", `/stills/${still.id}/marks`, usable(next)), "Sent to the tracker");
  };
  const bench = {
    ...artwork,
    marks,
    setMarks,
    apply,
    size,
    showMask,
    setShowMask,
    overlay: picture?.overlay,
  };
  const tool = {
    graphics: useGraphicsTool(bench),
    classifier: useClassifierTool(bench),
    calibration: useCalibrationTool(bench),
  }[toolName];
  const shown = { lines: showModel && toolName !== "classifier" };
  return html`
    <div class="row wrap toolbar">
      <${Segments} label="Tool" choices=${TOOLS} value=${toolName} onChange=${setToolName} />
      <${Toggle} on=${shown.lines} disabled=${toolName === "classifier"} onChange=${setShowModel}>
        Pitch model
      <//>
      <span class="grow" />
      <${PitchBadge} state=${picture?.overlay.pitch?.state} />
      ${still && html`<${Badge} icon="pause">Frozen at <span class="mono">${still.timecode}</span><//>`}
      <${Button} icon="snowflake" shortcut="F" disabled=${!live} onClick=${freeze}>Freeze again<//>
    </div>
    <div class="stage">
      ${
        picture
          ? html`
              <${Easel} picture=${picture} shown=${shown} magnify=${tool.magnify} onPress=${tool.press}>
                ${tool.drawing}
              <//>
            `
          : html`
              <${Empty}
                icon=${live ? "loader" : "video-off"}
                title=${live ? "Freezing a frame" : "No picture to freeze"}
              />
            `
      }
    </div>
    <aside>
      <${Panel} title=${TOOLS[toolName]}>${tool.panel}<${Problem}>${frozen.error ?? error}<//><//>
      <${Venues} channel=${channel.name} onRecalled=${artwork.reloadGraphics} />
    </aside>
  `;
}
