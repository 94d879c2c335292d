import { PassThrough, type Readable, type Writable } from "node:stream";
import {
  createMessageConnection,
  ErrorCodes,
  type MessageConnection,
  ResponseError,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-jsonrpc/node";
import { formatBytes } from "../bytes.js";
import { ERROR_CODES, isTreeleaseError, TreeleaseError, toTreeleaseError } from "../errors.js";
import { PROTOCOL_VERSION } from "./messages.js";
import { fieldsOf, isString, parseResource } from "./shapes.js";

const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
/** JSON-RPC leaves this code to applications. Ours is in the error's `data`. */
const APPLICATION_ERROR = -32000;

/** Either end of the protocol. `onGarbage` hears of input that is no message; it never quotes that input. */
export function openConnection(input: Readable, output: Writable, onGarbage: (why: string) => void): MessageConnection {
  const reader = new StreamMessageReader(input);
  // Its timer would keep the process alive after a peer died halfway through a message.
  reader.partialMessageTimeout = 0;
  reader.onError(() => onGarbage("wrote something that is not a JSON-RPC message"));
  // The peer's end is learnt from the input. A broken pipe must not also surface as a stray rejection.
  const outgoing = new PassThrough();
  outgoing.pipe(
    output.on("error", () => {}),
    { end: false },
  );
  let unreadBytes = 0;
  input.on("data", (chunk: Buffer) => {
    unreadBytes += chunk.length;
    if (unreadBytes > MAX_MESSAGE_BYTES) onGarbage(`wrote a message of more than ${formatBytes(MAX_MESSAGE_BYTES)}`);
  });
  return createMessageConnection(reader, new StreamMessageWriter(outgoing), undefined, {
    messageStrategy: {
      handleMessage: (message, next) => {
        unreadBytes = 0;
        return next(message);
      },
    },
  });
}

export function encodeError(cause: unknown): ResponseError<unknown> {
  const error = toTreeleaseError(cause);
  const { message, ...fields } = error.toJSON();
  return new ResponseError(APPLICATION_ERROR, message, { ...fields, resource: error.resource });
}

export function decodeError(error: unknown): TreeleaseError {
  if (!(error instanceof ResponseError)) return toTreeleaseError(error);
  const { code, hint, permanent, reason, resource } = fieldsOf(error.data);
  // No `cause`: its data holds the resource's environment, and errors get logged.
  return new TreeleaseError(ERROR_CODES.find((known) => known === code) ?? "resource_unavailable", error.message, {
    hint: isString(hint) ? hint : "Try again. If it persists, check the provider.",
    ...(typeof permanent === "boolean" && { permanent }),
    reason: isString(reason) ? reason : undefined,
    resource: resource === undefined ? undefined : parseResource(resource),
  });
}

/** Whether a request failed by somebody's decision, and not for the loss of the connection. */
export function isAnswer(error: unknown): boolean {
  return (
    isTreeleaseError(error) || (error instanceof ResponseError && error.code !== ErrorCodes.PendingResponseRejected)
  );
}

export function versionError(subject: string): TreeleaseError {
  return new TreeleaseError("resource_unsupported", `${subject} protocol version ${PROTOCOL_VERSION}.`, {
    hint: "Upgrade whichever of the host and the provider is older.",
    reason: "protocol_version",
  });
}
