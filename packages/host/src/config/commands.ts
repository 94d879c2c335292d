import { TreeleaseError, toTreeleaseError } from "@treelease/resource-contract";
import { configError, diagnosticsOf, formatPath } from "./diagnostics.js";
import type { ConfigFile } from "./file.js";
import { findSensitive } from "./limits.js";
import { distrustOf } from "./load.js";
import { type Found, findOperatorConfig } from "./operator.js";
import { REPOSITORY_FILE } from "./repository.js";
import { fileOf, findOwnCheckout, findRepositoryFiles, isImplicit, type RepositoryFile } from "./served.js";
import { recordTrust } from "./trust.js";
import type { ConfigLocation, ConfigReport, HostConfig, TrustResult } from "./types.js";

/** Every problem of the config that `openHost` would use. A bad config is a report, never a throw. */
export async function checkConfig(location: ConfigLocation = {}): Promise<ConfigReport> {
  const found = await findOperatorConfig(location, process.env);
  const operators = found.file ? [await reportOn(found, found.file)] : [];
  const repositories = found.file && !found.file.value ? [] : await servedFiles(found);
  const reports = [...operators];
  for (const { file, checkout } of repositories) reports.push(await reportOn(found, file, checkout));
  const problems = reports.flatMap((report) => report.problems);
  const [files, warnings] = [reports.flatMap((report) => report.files), reports.flatMap((report) => report.warnings)];
  return { ok: problems.length === 0, files, problems, warnings };
}

/** Trusts the repository's `treelease.json` as it is now. */
export async function trustRepository(location: ConfigLocation = {}): Promise<TrustResult> {
  const found = await findOperatorConfig(location, process.env);
  if (found.stateDir.refusal) throw found.stateDir.refusal;
  // The operator's config says where trust is stored, so it must be sound too.
  if (found.file) assertSound(await reportOn(found, found.file));
  const checkout = await ownCheckout(found);
  const served = checkout === undefined ? await servedFiles(found) : [];
  const repository = checkout === undefined ? served.length === 1 && served[0] : await fileOf(found, checkout);
  if (!repository) {
    throw new TreeleaseError(
      "resource_not_found",
      `There is no ${REPOSITORY_FILE} to trust in ${checkout ?? found.cwd}.`,
      {
        hint: "Run this in the repository whose main checkout has that file.",
      },
    );
  }
  const { file } = repository;
  assertSound(await reportOn(found, file, repository.checkout));
  const settings = findSensitive(file.value ?? {}, { sandboxed: true }).map(({ path, value }) => ({
    at: formatPath(path),
    value,
  }));
  const trust = await recordTrust(found.stateDir.path, file).catch((error) => Promise.reject(toTreeleaseError(error)));
  return { ...trust, settings };
}

async function reportOn(found: Found, file: ConfigFile, checkout?: string): Promise<ConfigReport> {
  const { problems, deferred, warnings } = await (await import("./check-file.js")).checkFile(
    file,
    found.place,
    checkout,
  );
  const distrust =
    checkout !== undefined && problems.length === 0 ? await distrustOf(found, file, { sandboxed: false }) : undefined;
  if (distrust) warnings.push({ path: [], code: "untrusted", message: distrust.message, hint: distrust.hint });
  return {
    ok: problems.length === 0,
    files: [file.path],
    problems: diagnosticsOf([...problems, ...deferred], file.path),
    warnings: diagnosticsOf(warnings, file.path),
  };
}

function assertSound({ ok, problems }: ConfigReport): void {
  if (!ok) throw configError(problems);
}

async function servedFiles(found: Found): Promise<RepositoryFile[]> {
  const config: HostConfig = found.file?.value ?? {};
  if (!isImplicit(config)) return findRepositoryFiles(found, config);
  const checkout = await ownCheckout(found);
  const repository = checkout === undefined ? undefined : await fileOf(found, checkout);
  return repository ? [repository] : [];
}

function ownCheckout(found: Found): Promise<string | undefined> {
  return findOwnCheckout(found, found.file?.value ?? {}).catch(() => undefined);
}
