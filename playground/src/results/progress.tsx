// What any job shows beside its results: that it runs, what went wrong, and the command for it.

import type { JSX } from "preact";

import { CopyButton, DownloadButton } from "../page/buttons";
import { commandFor } from "../prover/command";
import { type Message, MODULE_FILE, type Position } from "../prover/protocol";
import type { Run } from "../prover/run";
import type { RunningJob } from "../prover/use-job";
import { Prose } from "./prose";

const MAX_MESSAGES = 50;

export function Progress({ job, doing }: { job: RunningJob; doing: string }): JSX.Element | null {
  const state = job.run?.state ?? "running";
  if (state !== "running" && state !== "stopped") return null;
  const isRunning = state === "running";
  return (
    <p class="progress">
      <span class={isRunning ? "busy" : ""}>{isRunning ? `${doing}…` : "Stopped."}</span>
      <button onClick={isRunning ? job.stop : job.restart}>
        {isRunning ? "Stop" : "Start again"}
      </button>
    </p>
  );
}

interface MessagesProps {
  messages: Message[];
  onJump?: (position: Position) => void;
}

export function Messages({ messages, onJump }: MessagesProps): JSX.Element | null {
  if (messages.length === 0) return null;
  return (
    <ul class="messages">
      {messages.slice(0, MAX_MESSAGES).map(({ severity, text, place }, index) => (
        <li key={index} class={severity}>
          <b>{severity === "info" ? "note" : severity}</b>{" "}
          {place && onJump && place.file !== MODULE_FILE ? (
            <button class="link" onClick={() => onJump(place.from)}>
              line {place.from.line}
            </button>
          ) : (
            place && <span class="faint">{`${place.file}:${place.from.line}`}</span>
          )}{" "}
          <Prose text={text} />
        </li>
      ))}
      {messages.length > MAX_MESSAGES && <li>and {messages.length - MAX_MESSAGES} more</li>}
    </ul>
  );
}

export function Command({ run, lead }: { run: Run; lead: string }): JSX.Element | null {
  if (!run.file) return null;
  const { job } = run.request;
  const command = commandFor(run.request, run.file);
  return (
    <div class="command">
      <p>{lead}</p>
      <pre>{command}</pre>
      <div class="buttons">
        <CopyButton label="Copy the command" text={command} />
        <DownloadButton name={run.file.name} text={run.request.text} />
        {job.name === "optimize" && <DownloadButton name={MODULE_FILE} text={job.module} />}
      </div>
    </div>
  );
}
