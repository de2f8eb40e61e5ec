// The page's only way to the box: the public API.
const READ_TIMEOUT_MS = 10_000;

let csrfToken = "";

export class ApiError extends Error {}

export function setCsrfToken(token) {
  csrfToken = token;
}

export function url(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
  return `/api/v1${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

// Resolves to the Response. A Blob is sent as it is, and any other body as JSON.
export async function request(method, path, { query, body, timeoutMs } = {}) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const headers = { ...(method !== "GET" && { "X-CSRF-Token": csrfToken }) };
  if (isJson) headers["Content-Type"] = "application/json";
  const response = await fetch(url(path, query), {
    method,
    headers,
    body: isJson ? JSON.stringify(body) : body,
    signal: timeoutMs && AbortSignal.timeout(timeoutMs),
  });
  if (response.ok) return response;
  if (response.status === 401 && location.pathname !== "/login") location.assign("/login");
  throw refusal(await response.text(), response.status);
}

export async function get(path, query, timeoutMs = READ_TIMEOUT_MS) {
  return (await request("GET", path, { query, timeoutMs })).json();
}

export async function send(method, path, body) {
  const response = await request(method, path, { body });
  return response.status === 204 ? null : response.json();
}

// Unlike a plain link, this can show why the box refused.
export async function download(path, query) {
  const response = await request("GET", path, { query });
  const link = document.createElement("a");
  link.download = /filename="?([^";]+)/.exec(response.headers.get("Content-Disposition"))[1];
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// XMLHttpRequest, because fetch does not report an upload's progress.
export function upload(path, query, file, onProgress) {
  return new Promise((resolve, reject) => {
    const transfer = new XMLHttpRequest();
    transfer.open("POST", url(path, query));
    transfer.setRequestHeader("X-CSRF-Token", csrfToken);
    transfer.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    transfer.onerror = () => reject(new ApiError("the upload was cut off; check the network and the disk"));
    transfer.onload = () =>
      transfer.status === 200
        ? resolve(JSON.parse(transfer.responseText))
        : reject(refusal(transfer.responseText, transfer.status));
    transfer.send(file);
  });
}

export function explain(error) {
  return error instanceof ApiError ? error.message : "the box does not answer; check the network";
}

function refusal(text, status) {
  try {
    return new ApiError(JSON.parse(text).error);
  } catch {
    return new ApiError(`the box answered with status ${status}`);
  }
}
