import { render } from "preact";

import { App } from "./page/app";
import { proverModule } from "./prover/prover";
import "./style/theme.css";
import "./style/page.css";
import "./style/editor.css";
import "./style/results.css";
import { openingWork } from "./work/use-work";

// It compiles while the page is built. The first job reports a failure.
proverModule().catch(() => undefined);

void openingWork().then((opening) => render(<App opening={opening} />, document.body));
