const search = document.getElementById("search");
const verdict = document.getElementById("verdict");
const results = [...document.querySelectorAll("#results > tbody")];
const texts = results.map((result) => result.textContent.toLowerCase());

function filter() {
  const wanted = search.value.trim().toLowerCase();
  results.forEach((result, index) => {
    const otherVerdict = verdict.value !== "" && result.dataset.verdict !== verdict.value;
    result.hidden = otherVerdict || !texts[index].includes(wanted);
  });
  const shown = results.filter((result) => !result.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${results.length}`;
}

search.addEventListener("input", filter);
verdict.addEventListener("change", filter);
for (const button of document.querySelectorAll("#results button")) {
  button.addEventListener("click", () => {
    button.setAttribute("aria-expanded", button.getAttribute("aria-expanded") !== "true");
  });
}
filter();
