import { ShieldAlert } from "lucide-react";
import { Callout } from "../ui/callout";
import { Text } from "../ui/text";

export function Widenings({ widenings }: { widenings: string[] }) {
  if (widenings.length === 0) return null;
  return (
    <Callout Icon={ShieldAlert} tone="tone-warn">
      <strong className="font-semibold">This may widen access.</strong> It <Text>{widenings.join(", and ")}</Text>.
    </Callout>
  );
}
