// CodeMirror as a component.

import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, Transaction } from "@codemirror/state";
import {
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import type { Message, Position } from "../prover/protocol";
import { MAX_LENGTH } from "../work/work";
import { type Language, LANGUAGES } from "./language";
import { diagnostics, offsetOf } from "./marks";
import { type Note, notesField, setNotes } from "./notes";

interface Props {
  label: string;
  language: Language;
  text: string;
  /** Shown while there is no text. */
  hint?: string;
  /** Absent while they are being worked out: the old ones then stay. */
  marks?: Message[];
  notes?: Note[];
  /** The cursor goes here whenever this is another object. */
  jump?: Position & { takesFocus: boolean };
  /** Absent for text that cannot be edited. */
  onChange?: (text: string) => void;
  onTooLong?: () => void;
  onCursor?: (line: number) => void;
  onSubmit?: () => void;
}

export function Editor(props: Props): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(undefined);
  const latest = useRef(props);
  latest.current = props;
  const { text, marks, notes, jump } = props;

  useLayoutEffect(() => {
    const view = new EditorView({
      doc: text,
      parent: parent.current ?? undefined,
      extensions: extensions(() => latest.current),
    });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useLayoutEffect(() => {
    const view = editor.current;
    if (!view || view.state.doc.toString() === text) return;
    view.dispatch({
      changes: difference(view.state.doc.toString(), text),
      annotations: [Transaction.remote.of(true), isolateHistory.of("full")],
    });
  }, [text]);

  useLayoutEffect(() => {
    const view = editor.current;
    if (view && marks)
      view.dispatch(setDiagnostics(view.state, diagnostics(marks, view.state.doc)));
  }, [marks]);

  useLayoutEffect(() => editor.current?.dispatch({ effects: setNotes.of(notes ?? []) }), [notes]);

  useLayoutEffect(() => {
    const view = editor.current;
    if (!view || !jump) return;
    const anchor = offsetOf(jump, view.state.doc);
    view.dispatch({ selection: { anchor } });
    // Only the editor scrolls. On a phone the page would move away from what was tapped.
    view.scrollDOM.scrollTop = view.lineBlockAt(anchor).top - view.scrollDOM.clientHeight / 4;
    if (jump.takesFocus) view.focus();
  }, [jump]);

  return <div class="editor" ref={parent} />;
}

/** Tab is left alone, so that the keyboard can leave the editor. */
function extensions(props: () => Props): Extension {
  const { label, language, hint, onChange } = props();
  const submit = (): boolean => {
    props().onSubmit?.();
    return true;
  };
  return [
    lineNumbers(),
    history(),
    highlightSpecialChars(),
    highlightSelectionMatches(),
    bracketMatching(),
    LANGUAGES[language],
    syntaxHighlighting(classHighlighter),
    notesField,
    // The notes are at the ends of lines, which must stay in sight.
    onChange ? EditorView.lineWrapping : [],
    hint === undefined ? [] : placeholder(hint),
    keymap.of([{ key: "Mod-Enter", run: submit }]),
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
    EditorView.contentAttributes.of({ "aria-label": label }),
    EditorState.readOnly.of(!onChange),
    EditorState.transactionFilter.of((transaction) => {
      if (!onChange || !transaction.docChanged || transaction.newDoc.length <= MAX_LENGTH) {
        return transaction;
      }
      props().onTooLong?.();
      return [];
    }),
    EditorView.updateListener.of(({ state, docChanged, selectionSet, transactions }) => {
      if (transactions.some((it) => it.annotation(Transaction.remote))) return;
      if (docChanged) props().onChange?.(state.doc.toString());
      const isByUser = transactions.some((it) => it.annotation(Transaction.userEvent));
      if (selectionSet && isByUser) {
        props().onCursor?.(state.doc.lineAt(state.selection.main.head).number);
      }
    }),
  ];
}

/** The one change that leaves the common start and end alone, and with them the cursor. */
function difference(old: string, text: string): { from: number; to: number; insert: string } {
  const shorter = Math.min(old.length, text.length);
  let [start, end] = [0, 0];
  while (start < shorter && old[start] === text[start]) start++;
  while (end < shorter - start && old.at(-1 - end) === text.at(-1 - end)) end++;
  return { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
}
