import { describe, expect, inject, test } from "vitest";
import type { Manifest } from "../../src/contract/manifest.js";
import { createMachine } from "../support/machine.js";
import { readOutcome } from "../support/world.js";
import { answerChecks } from "./checks/answers.js";
import { conversationChecks } from "./checks/conversation.js";
import { endingChecks } from "./checks/endings.js";
import { failureChecks } from "./checks/failures.js";
import { manifestChecks } from "./checks/manifest.js";
import { outputChecks } from "./checks/output.js";
import { permissionChecks } from "./checks/permissions.js";
import { promptChecks } from "./checks/prompts.js";
import { questionChecks } from "./checks/questions.js";
import { steeringChecks } from "./checks/steering.js";
import { transferChecks } from "./checks/transfer.js";
import { MOCK, type Subject } from "./subjects.js";
import { type Claim, type Host, machineFor, type Trial } from "./trial.js";

const CHECKS = [
  ...manifestChecks,
  ...conversationChecks,
  ...promptChecks,
  ...permissionChecks,
  ...questionChecks,
  ...steeringChecks,
  ...outputChecks,
  ...answerChecks,
  ...endingChecks,
  ...failureChecks,
  ...transferChecks,
];

/** One check may start a CLI six times, and some take ten seconds of a core each time. */
const TIMEOUT_MS = 400_000;

/** Declares the tests that the provider's manifest calls for on this host. */
export async function conform(subject: Subject, host: Host) {
  const manifest = await readManifest(subject);
  const { permissions, ...flags } = manifest.capabilities[host.name];
  const claimed = [...Object.keys(flags).filter((name) => flags[name]), ...permissions] as Claim[];
  const trial: Trial = {
    subject,
    host: host.name,
    manifest,
    claims: (claim) => claimed.includes(claim),
    setUp: (options = {}) =>
      host.createWorld(machineFor(subject, { ...options, config: { host: host.name, ...options.config } })),
  };
  const checks = CHECKS.filter(
    ({ needs = [], scriptedModel, playlist, cutsReply, slowMcp }) =>
      needs.every(trial.claims) &&
      !(scriptedModel && subject === MOCK) &&
      (!playlist || subject.real) &&
      !(cutsReply && subject.hidesCuts) &&
      !(slowMcp && subject.outrunsMcp),
  );

  describe(`${subject.provider} on ${host.name}`, () => {
    test("each claim of its manifest has a check", () => {
      const tested = checks.flatMap(({ needs = [], covers = [] }) => [...needs, ...covers]);
      expect(claimed.filter((claim) => !tested.includes(claim))).toEqual([]);
    });
    // A TUI opens an adopted or imported session alike on either pane host.
    const due = checks.filter((check) => !(host.name === "herdr" && transferChecks.includes(check)));
    for (const { name, run } of due) test(name, { timeout: TIMEOUT_MS }, () => run(trial));
  });
}

/** On a machine where the provider is not installed, which spares starting it. */
async function readManifest(subject: Subject): Promise<Manifest> {
  const machine = await createMachine(inject("stage"), { config: machineFor(subject).config });
  try {
    return readOutcome(await machine.run(["orcr", "providers", subject.provider]).done).result.providers[0];
  } finally {
    machine.destroy();
  }
}
