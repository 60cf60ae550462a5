// The client of the REST API. The token travels only in a header.

import { token } from "./session.js";

/** A refusal by the service. Its status is 0 if no answer came. */
export class Problem extends Error {
  constructor(status, detail) {
    super(detail.charAt(0).toUpperCase() + detail.slice(1));
    this.status = status;
  }

  /** Whether the same request may work later. */
  get passing() {
    return this.status === 0 || this.status >= 500;
  }
}

const unreachable = () => new Problem(0, "the service cannot be reached");

/**
 * Sends a request, and reads its answer with `read`.
 * @param {string} path below /v1
 * @param {RequestInit & {secret?: string, read?: (response: Response) => any}} options
 */
export async function request(path, { secret = token.get(), read = (response) => response.json(), ...options }) {
  const headers = { ...options.headers, ...(secret && { Authorization: `Bearer ${secret}` }) };
  try {
    const response = await fetch(`v1/${path}`, { ...options, headers, cache: "no-store" });
    if (response.ok) return await read(response);
    // A proxy's refusal is not JSON.
    const { detail } = await response.json().catch(() => ({}));
    throw new Problem(response.status, detail ?? `the answer was ${response.status} ${response.statusText}`);
  } catch (error) {
    throw error instanceof TypeError ? unreachable() : error;
  }
}

export const ended = (job) => ["succeeded", "failed", "cancelled"].includes(job.state);

/**
 * Shows `see` each status of a job, and returns the last once the job has ended.
 * EventSource cannot send a token, so this reads the stream itself.
 */
export function follow(path, signal, see) {
  async function read(response) {
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let job;
    for (let partial = "", chunk; !(chunk = await reader.read()).done; ) {
      const lines = (partial + chunk.value).split("\n");
      partial = lines.pop();
      for (const line of lines.filter((line) => line.startsWith("data: "))) {
        job = JSON.parse(line.slice("data: ".length));
        see(job);
      }
    }
    if (job && ended(job)) return job;
    throw unreachable();
  }
  return request(`${path}/events`, { signal, read });
}
