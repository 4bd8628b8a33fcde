// Verdicts and values at the ends of the lines that they are about.

import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

export interface Note {
  line: number;
  text: string;
  tone: "good" | "bad" | "doubt" | "plain";
}

class NoteWidget extends WidgetType {
  constructor(private readonly note: Note) {
    super();
  }

  override eq({ note }: NoteWidget): boolean {
    return note.text === this.note.text && note.tone === this.note.tone;
  }

  toDOM(): HTMLElement {
    const element = document.createElement("span");
    element.className = `note ${this.note.tone}`;
    // The style sheet shows it, so it is neither selected nor read out as a part of the code.
    element.dataset.text = this.note.text;
    element.ariaHidden = "true";
    return element;
  }
}

export const setNotes = StateEffect.define<Note[]>();

function decorate(notes: Note[], doc: Text): DecorationSet {
  const ranges = notes
    .filter(({ line }) => line >= 1 && line <= doc.lines)
    .map((note) =>
      Decoration.widget({ widget: new NoteWidget(note), side: 1 }).range(doc.line(note.line).to),
    );
  return Decoration.set(ranges, true);
}

export const notesField = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(shown, { effects, docChanged, newDoc }): DecorationSet {
    const notes = effects.find((effect) => effect.is(setNotes))?.value;
    if (notes) return decorate(notes, newDoc);
    // After any edit they may be false.
    return docChanged ? Decoration.none : shown;
  },
  provide: (field) => EditorView.decorations.from(field),
});
