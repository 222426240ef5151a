import { claimDataDirectory } from "../../local/stack/data-directory";
import { Lifetime } from "../../local/stack/lifetime";
import { claimPorts } from "../../local/stack/ports";
import { startStore } from "../../local/stack/store";
import { makeTempDirectory, removeDirectory } from "../support/temp";
import { realEngineHost } from "./dotnet";
import { createFixture, type Fixture } from "./fixture/harness";

/** The fixture app on Microsoft's engine, with an Azurite of its own. */
export async function createRealFixture(durableTask = {}): Promise<Fixture> {
  const storeDir = await makeTempDirectory();
  const lifetime = new Lifetime();
  const ports = await claimPorts(0, false);
  lifetime.onStop("claims", ports.release);
  const store = await startStore(await claimDataDirectory(storeDir), ports, lifetime, true);

  const fixture = await createFixture({
    ...realEngineHost,
    env: { ...process.env, AzureWebJobsStorage: store.connectionString },
    hostJson: { extensions: { durableTask: { hubName: "Fixture", ...durableTask } } },
  });
  return {
    ...fixture,
    async remove() {
      await fixture.remove();
      await lifetime.stop();
      await removeDirectory(storeDir);
    },
  };
}
