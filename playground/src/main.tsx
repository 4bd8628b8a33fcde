import { render } from "preact";

import { App } from "./page/app";
import "./style/theme.css";
import "./style/page.css";
import "./style/editor.css";
import "./style/results.css";
import { openingWork } from "./work/use-work";

void openingWork().then((opening) => render(<App opening={opening} />, document.body));
