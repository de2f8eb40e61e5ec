// The controls that every page is built from.
import ICONS from "../vendor/lucide.js";
import { explain } from "./api.js";
import { capital } from "./format.js";
import { useListener } from "./hooks.js";
import { h, html, useLayoutEffect, useRef, useState } from "./lib.js";

const TOAST_MS = { ok: 3000, critical: 8000 };

export const classes = (...names) => names.filter(Boolean).join(" ");

export const Icon = ({ name }) => html`
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    ${ICONS[name].map(([tag, attributes]) => h(tag, attributes))}
  </svg>
`;

// `label` names a button that shows only its icon.
export const Button = ({ icon, label, kind, shortcut, children, ...rest }) => html`
  <button
    type="button"
    class=${classes("button", kind, !children && "square")}
    aria-label=${label}
    title=${label}
    ...${rest}
  >
    ${icon && html`<${Icon} name=${icon} />`}${children}
    ${shortcut && html`<kbd aria-hidden="true">${shortcut}</kbd>`}
  </button>
`;

// A state is always told by its icon and words too, never by its colour alone.
export const Badge = ({ tone, icon, children, ...rest }) => html`
  <span class=${classes("badge", tone)} ...${rest}>${icon && html`<${Icon} name=${icon} />`}${children}</span>
`;

export const Panel = ({ title, tools, flush, class: name, children }) => html`
  <section class=${classes("panel", name)} aria-label=${title}>
    <header>
      <h2>${title}</h2>
      <div class="row">${tools}</div>
    </header>
    <div class=${classes("body", flush && "flush")}>${children}</div>
  </section>
`;

export const Segments = ({ label, choices, value, onChange }) => html`
  <div class="segments" role="group" aria-label=${label}>
    ${Object.entries(choices).map(
      ([key, text]) => html`
        <button type="button" aria-pressed=${key === value} onClick=${() => onChange(key)}>${text}</button>
      `,
    )}
  </div>
`;

export const Toggle = ({ on, onChange, children, ...rest }) => html`
  <button type="button" class="toggle" aria-pressed=${on} onClick=${() => onChange(!on)} ...${rest}>
    <span class="tick"><${Icon} name="check" /></span>${children}
  </button>
`;

// `choices` is a list of values, or of [value, text] pairs.
export const Select = ({ choices, onChange, ...rest }) => html`
  <select onChange=${(event) => onChange?.(event.target.value)} ...${rest}>
    ${choices.map((choice) => {
      const [value, text] = Array.isArray(choice) ? choice : [choice, choice];
      return html`<option value=${value}>${text}</option>`;
    })}
  </select>
`;

export const Search = ({ onInput, inputRef, ...rest }) => html`
  <label class="search">
    <${Icon} name="search" />
    <input
      type="search"
      maxlength="200"
      ref=${inputRef}
      onInput=${(event) => onInput(event.target.value)}
      onKeyDown=${(event) => event.key === "Enter" && event.target.blur()}
      ...${rest}
    />
  </label>
`;

export const Field = ({ label, hint, children }) => html`
  <div class="field">
    <label><span>${label}</span>${children}</label>
    ${hint && html`<small>${hint}</small>`}
  </div>
`;

export const FileButton = ({ accept, onFile, disabled, kind, children }) => html`
  <label class=${classes("button", kind)} aria-disabled=${disabled}>
    <${Icon} name="upload" />${children}
    <input
      type="file"
      class="unseen"
      accept=${accept}
      disabled=${disabled}
      onChange=${({ target }) => {
        if (target.files[0]) onFile(target.files[0]);
        target.value = "";
      }}
    />
  </label>
`;

export const Empty = ({ icon, title, children }) => html`
  <div class="empty">
    <${Icon} name=${icon} /><strong>${title}</strong>${children && html`<p>${children}</p>`}
  </div>
`;

export const Problem = ({ children }) =>
  children && html`<p class="problem" role="alert"><${Icon} name="octagon-alert" />${children}</p>`;

export const Meter = ({ share, tone }) => html`
  <span class=${classes("meter", tone)}><i style=${{ width: `${100 * Math.min(1, share || 0)}%` }} /></span>
`;

export const Facts = ({ rows }) => html`
  <dl class="facts">
    ${Object.entries(rows).map(
      ([name, value]) =>
        html`<div>
          <dt>${name}</dt>
          <dd>${value ?? "–"}</dd>
        </div>`,
    )}
  </dl>
`;

export const Table = ({ headings, class: name, children }) => html`
  <table class=${name}>
    <thead>
      <tr>
        ${headings.map((heading) => html`<th>${heading}</th>`)}
      </tr>
    </thead>
    <tbody>
      ${children}
    </tbody>
  </table>
`;

export const Pager = ({ pages }) => html`
  <${Button} icon="chevron-left" label="Newer" disabled=${!pages.newer} onClick=${pages.newer} />
  <${Button} icon="chevron-right" label="Older" disabled=${!pages.older} onClick=${pages.older} />
`;

// Gives `onSubmit` its fields by name, and shows what the box says against them.
export function Form({ onSubmit, action, onCancel, children }) {
  const [{ busy, error }, setState] = useState({});
  const submit = async (event) => {
    event.preventDefault();
    setState({ busy: true });
    try {
      await onSubmit(Object.fromEntries(new FormData(event.target)));
      setState({});
    } catch (failure) {
      setState({ error: explain(failure) });
    }
  };
  return html`
    <form class="stack" onSubmit=${submit}>
      ${children}
      <${Problem}>${error && capital(error)}<//>
      <div class="row end">
        ${onCancel && html`<${Button} onClick=${onCancel}>Cancel<//>`}
        <${Button} type="submit" kind="primary" disabled=${busy}>${action}<//>
      </div>
    </form>
  `;
}

// A form that closes once it has been accepted.
export function Dialog({ title, action, onSubmit, onClose, cancellable = true, children }) {
  const dialog = useRef();
  useLayoutEffect(() => dialog.current.showModal(), []);
  const submit = async (fields) => {
    await onSubmit?.(fields);
    onClose();
  };
  return html`
    <dialog ref=${dialog} aria-label=${title} onClose=${onClose}>
      <h2>${title}</h2>
      <${Form} action=${action} onSubmit=${submit} onCancel=${cancellable && onClose}>${children}<//>
    </dialog>
  `;
}

// A button for what cannot be undone.
export function Confirmed({ question, action, onConfirm, detail, children, ...button }) {
  const [asking, setAsking] = useState(false);
  return html`
    <${Button} onClick=${() => setAsking(true)} children=${children} ...${button} />
    ${
      asking &&
      html`
        <${Dialog} title=${question} action=${action} onSubmit=${onConfirm} onClose=${() => setAsking(false)}>
          <p class="muted">${detail}</p>
        <//>
      `
    }
  `;
}

export function toast(text, tone = "ok") {
  dispatchEvent(new CustomEvent("toast", { detail: { text: capital(text), tone } }));
}

// Runs an action that has no form of its own to show a refusal in.
export async function attempt(action, done) {
  try {
    await action();
    if (done) toast(done);
  } catch (error) {
    toast(explain(error), "critical");
  }
}

export function Toasts() {
  const [shown, setShown] = useState([]);
  useListener(window, "toast", ({ detail }) => {
    setShown((before) => [...before.slice(-2), detail]);
    setTimeout(() => setShown((all) => all.filter((other) => other !== detail)), TOAST_MS[detail.tone]);
  });
  return html`
    <div class="toasts" role="status">
      ${shown.map(
        ({ text, tone }) => html`
          <p class=${tone}><${Icon} name=${tone === "ok" ? "circle-check" : "octagon-alert"} />${text}</p>
        `,
      )}
    </div>
  `;
}
