//! The prover as the playground's worker calls it: JSON in, and JSON out as the job goes on.

#![cfg(target_family = "wasm")]

use wasm_bindgen::prelude::wasm_bindgen;

// The worker defines these in its global scope.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = onProverEvent)]
    fn on_event(json: &str);

    #[wasm_bindgen(js_name = onProverPanic)]
    fn on_panic(message: &str);
}

/// A panic cannot be caught here, and the trap that follows it has no message.
#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| on_panic(&panic.to_string())));
}

/// Does the job that `request` describes.
#[wasm_bindgen]
pub fn serve(request: &str) {
    alive_rs::serve_playground(request, &on_event);
}
