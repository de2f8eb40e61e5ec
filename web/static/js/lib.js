// Preact with htm, which gives JSX's shape without a build step.
import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export { createContext, h, render } from "../vendor/preact.js";
export { useContext, useEffect, useLayoutEffect, useRef, useState } from "../vendor/preact-hooks.js";
export const html = htm.bind(h);
