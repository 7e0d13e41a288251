import { rmSync, writeFileSync } from "node:fs";
import { createMachine } from "../../test/support/machine.js";
import { buildStage } from "../../test/support/stage.js";
import { openTerminal, untilShown } from "../../test/support/terminal.js";
import { toSvg } from "./svg.js";

// Remakes docs/top.svg: mock agents play a scene, and `orcr top` is captured in a real terminal.

const SIZE = { width: 116, height: 32 };

const SCENE = String.raw`
set -e
start() { orcr agent "$1" --gc never --path "$2" --label "$3" "$(printf "$4")" | jq -r .result.agent.id; }
printf '#!/bin/sh\nsleep 600\n' > ../bin/npm; chmod +x ../bin/npm
seq 4 > CHANGELOG.md
lead=$(start run release/lead "Ship version 2.4" '@cost 0.84\n@sh until [ -e go ]; do sleep 0.1; done; orcr agent wait /release/lead/tests')
as_lead() { ORCR_ID=$lead start "$@"; }
as_lead ask release/lead/changelog "Write the changelog" '@cost 0.07\n@sh seq 3 41 > CHANGELOG.md'
as_lead run release/lead/tests "Run the whole suite" '@cost 0.12\n@sh npm test'
# Long enough to keep the mock's directives out of the details.
task="Split the users table into accounts and profiles. Write the migration and its rollback, and update the models. Leave the API as it is, and ask before dropping anything that the billing service may still read."
as_lead ask /db/migrate "Split the users table" "$task"'\n@cost 0.46\n@write db/007_split.sql --\n@write src/models/account.ts //\n@ask Keep the old table as a view? | Keep it | Drop it'
touch go
start run review/api "Review src/api" '@cost 0.31\n@sleep 10m'
start ask review/auth "Review src/auth" '@cost 0.28'
cat > triage.sh <<'END'
#!/bin/sh
orcr agent ask --name sort --label "Sort new issues" "@cost 0.05"
orcr agent ask --name fix --label "Fix the crash on login" "$(printf '@cost 0.22\n@sh npm test')"
END
chmod +x triage.sh
orcr loop create nightly "0 3 * * *" -- ./triage.sh
orcr loop run start nightly --wait 0
`;

const stage = buildStage();
const machine = await createMachine(stage);
try {
  const { code, stderr } = await machine.sh(SCENE);
  if (code !== 0) throw new Error(stderr);
  const terminal = await openTerminal(machine, SIZE);
  await terminal.enter("orcr top");
  await untilShown(terminal, "waiting for release");
  await untilShown(terminal, "shell · Fix the crash");
  await terminal.keys("n", "Enter");
  await untilShown(terminal, "Events");
  writeFileSync("docs/top.svg", toSvg({ title: "orcr top", ...SIZE }, await terminal.styled()));
} finally {
  machine.destroy();
  rmSync(stage, { recursive: true });
}
