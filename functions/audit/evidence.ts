import { ownVault } from "../azure/credentials";
import type { Settings } from "../settings";
import { CheckpointStore } from "../store/audit-checkpoints";
import { AuditFiles } from "../store/audit-files";
import { AuditIndex } from "../store/audit-index";
import { ReceiptStore } from "../store/audit-receipts";
import type { Storage } from "../store/storage";
import { Signer } from "./signer";

/** What the log is read from, and what vouches for it. */
export function createEvidence(storage: Storage, settings: Settings) {
  const files = new AuditFiles(storage);
  return {
    issuer: settings.COUNTERSIGN_PORTAL_URL,
    files,
    index: new AuditIndex(storage, files),
    checkpoints: new CheckpointStore(storage),
    receipts: new ReceiptStore(storage),
    signer: new Signer(ownVault(settings)),
  };
}

export type Evidence = ReturnType<typeof createEvidence>;
