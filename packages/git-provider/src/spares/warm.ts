import { shapeOf } from "../acquire/create.js";
import type { WarmRequest, WarmResult } from "../api.js";
import { checkMode } from "../config/params.js";
import { assertSandboxable } from "../config/validate.js";
import { startJob } from "../job.js";
import type { Services } from "../services.js";
import { fillSlot } from "./build.js";

export async function warm(services: Services, request: WarmRequest): Promise<WarmResult> {
  const job = await startJob(services, request.scopeId, request);
  const mode = checkMode(request.mode || job.config.mode);
  if (job.sandboxed) assertSandboxable(job.config, mode);
  return fillSlot(job, shapeOf({ mode, params: {}, config: job.config }), "try");
}
