import { Text } from "../ui/text";
import { Time } from "../ui/time";

const isoTime = /(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z)/;

/** A sentence from the API, which gives times for machines, with each in the reader's own zone. */
export function WithTimes({ children = "" }: { children?: string }) {
  const [before, at, ...after] = children.split(isoTime);
  if (!at || Number.isNaN(Date.parse(at))) return <Text>{children}</Text>;
  return (
    <>
      <Text>{before}</Text>
      <Time at={at} />
      <Text>{after.join("")}</Text>
    </>
  );
}
