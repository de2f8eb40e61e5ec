// Pieces that the multiviewer shares with the fuller pages.
import { url } from "../api.js";
import { labelWords, moment } from "../format.js";
import { html } from "../lib.js";
import { Icon } from "../ui.js";

const LEVEL_TONES = { error: "critical", warning: "major" };

// The frame in the address makes the browser fetch a thumbnail again once a better one replaces it.
export const Thumbnail = ({ shot }) =>
  shot.thumbnail_frame === null
    ? html`<span class="picture none"><${Icon} name="image-off" /></span>`
    : html`
        <img
          class="picture"
          alt="Shot at ${shot.timecode_in}"
          loading="lazy"
          src=${url(`/shots/${shot.id}/thumbnail`, { frame: shot.thumbnail_frame })}
        />
      `;

export const Labels = ({ labels }) =>
  labelWords(labels).map((text) => html`<span class="label">${text}</span>`);

export const LogLines = ({ lines }) => html`
  <ol class="log mono">
    ${lines.map(
      (line) => html`
        <li key=${line.id} class=${LEVEL_TONES[line.level]}>
          <time>${moment(line.at)}</time>
          <span class="level">${line.level}</span>
          <span class="process">${line.process}</span>
          <span class="message">${line.message}</span>
        </li>
      `,
    )}
  </ol>
`;
