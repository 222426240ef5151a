import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";

const minutes = (count: number) => count * 60_000;
const endToEnd = "test/e2e/**/*.test.ts";

const project = (name: string, test: TestProjectInlineConfiguration["test"] = {}) => ({
  test: { name, include: [`test/${name}/**/*.test.ts`], testTimeout: minutes(2), hookTimeout: minutes(3), ...test },
});

export default defineConfig({
  test: {
    // Most suites start a whole stack of processes of their own.
    maxWorkers: 2,
    ...(process.env.FAIL_ON_SKIPPED_TESTS && { reporters: ["default", "./test/support/no-skips-reporter.ts"] }),
    projects: [
      project("unit"),
      project("e2e"),
      project("integration"),
      project("browser"),
      project("deploy"),
      project("az"),
      project("engine", {
        include: [endToEnd, "test/engine/**/*.test.ts"],
        env: { COUNTERSIGN_TEST_ENGINE: "real" },
        globalSetup: "test/engine/global-setup.ts",
      }),
      project("chaos", { testTimeout: minutes(30) }),
      project("samples"),
      project("live"),
      project("package", { testTimeout: minutes(15), hookTimeout: minutes(10) }),
    ],
  },
});
