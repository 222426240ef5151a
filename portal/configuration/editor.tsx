"use client";

import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { ConfigurationReview, ConfigurationView } from "../../functions/contract/administration";
import { configurationToYaml, type Mistake, parseConfigurationYaml } from "../../functions/contract/configuration-yaml";
import { EditThenReview } from "../administration/review";
import { type Refusal, useSaving } from "../administration/saving";
import { YamlField } from "./yaml-field";

const afterConflict = "Your text is kept. Copy their change into it, or saving will undo that change.";
const noMistakes: Mistake[] = [];

interface Step {
  review?: ConfigurationReview;
  mistakes?: Mistake[];
  refusal?: Refusal;
}

export function Editor({ view }: { view: ConfigurationView }) {
  const saving = useSaving(view);
  const [text, setText] = useState(() => configurationToYaml(view.configuration));
  const [{ review, mistakes = noMistakes, refusal }, setStep] = useState<Step>({});
  const top = useRef<HTMLDivElement>(null);

  /** The button that was pressed is about to go. Mistakes take the focus to their own line. */
  function show(next: Step) {
    flushSync(() => setStep(next));
    if (next.mistakes) return;
    top.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  async function check() {
    const { value, mistakes, locate } = parseConfigurationYaml(text);
    if (mistakes.length > 0) return show({ mistakes });
    const checked = await saving.check(value);
    const located = locate(checked.refusal?.failure?.faults);
    show(located.length > 0 ? { mistakes: located } : checked);
  }

  async function save() {
    const refusal = await saving.save(review?.configuration, "/configuration");
    if (refusal) show({ refusal });
  }

  return (
    <EditThenReview
      ref={top}
      saving={saving}
      review={review}
      refusal={refusal}
      afterConflict={afterConflict}
      cancelPage="/configuration"
      onReview={check}
      onSave={save}
      onBack={() => show({})}
    >
      <YamlField text={text} onChange={setText} mistakes={mistakes} isLocked={saving.isBusy} />
    </EditThenReview>
  );
}
