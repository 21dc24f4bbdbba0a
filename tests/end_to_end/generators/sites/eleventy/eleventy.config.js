export default function (config) {
  config.addGlobalData("site", "https://e.test");
  config.addPreprocessor("drafts", "*", (data) => (data.draft ? false : undefined));
}
