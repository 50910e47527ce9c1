import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    // The files are joined into one script. tsc sees them together, so it is the one to check names.
    languageOptions: { sourceType: "script" },
    rules: {
      "no-undef": "off",
      eqeqeq: "error",
      "prefer-const": "error",
      "no-var": "error",
      "no-eval": "error",
      "no-new-func": "error",
      // Users' names must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) => ({ property, message: "Use textContent." })),
      ],
    },
  },
];
