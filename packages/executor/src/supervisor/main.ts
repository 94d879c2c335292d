// The supervisor's program. It waits for one order, and ends at once if its host goes before giving one.
import type { HostMessage } from "./order.js";
import { supervise } from "./supervise.js";

process.once("message", (message: HostMessage) => {
  if ("order" in message) void supervise(message.order).then(() => process.exit(0));
});
