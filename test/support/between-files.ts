// Files share a worker, so each begins with the real clock and environment, whatever the one before it left.
import { vi } from "vitest";

vi.useRealTimers();
vi.unstubAllEnvs();
