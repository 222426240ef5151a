import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const minutes = (count: number) => count * 60_000;
const endToEnd = "test/e2e/**/*.test.ts";

const project = (name: string, test: TestProjectInlineConfiguration["test"] = {}) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    testTimeout: minutes(4),
    hookTimeout: minutes(3),
    // A worker keeps its modules from file to file, since loading the simulator takes longer than most files do.
    isolate: false,
    setupFiles: "test/support/between-files.ts",
    ...test,
  },
});

/** Projects start in the order of the list below, where those with the longest files come first. */
class InListedOrder extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ project }: TestSpecification) => this.ctx.projects.indexOf(project);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    // Most suites start a whole stack of processes of their own.
    maxWorkers: 2,
    ...(process.env.FAIL_ON_SKIPPED_TESTS && { reporters: ["default", "./test/support/no-skips-reporter.ts"] }),
    sequence: { sequencer: InListedOrder },
    projects: [
      project("package", { testTimeout: minutes(15), hookTimeout: minutes(10) }),
      project("az"),
      project("chaos", { testTimeout: minutes(30) }),
      project("engine", {
        include: [endToEnd, "test/engine/**/*.test.ts"],
        env: { COUNTERSIGN_TEST_ENGINE: "real" },
        globalSetup: "test/engine/global-setup.ts",
      }),
      project("browser"),
      project("e2e"),
      project("integration"),
      project("unit"),
      project("deploy"),
      project("live"),
      project("samples"),
    ],
  },
});
