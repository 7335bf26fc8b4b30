import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const server = "http://127.0.0.1:8000";

export default defineConfig({
  plugins: [react()],
  server: { proxy: { "/api": server, "/openapi.json": server } },
  build: {
    license: { fileName: "licenses.md" },
    chunkSizeWarningLimit: 1600,
    rolldownOptions: {
      // The bundle is committed: names stay stable, and libraries change apart from our code.
      output: {
        entryFileNames: "assets/app.js",
        chunkFileNames: "assets/[name].js",
        assetFileNames: "assets/[name][extname]",
        codeSplitting: { groups: [{ name: "libraries", test: /node_modules.(?!plotly)/ }] },
      },
    },
  },
});
