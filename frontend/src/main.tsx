import "@fontsource-variable/inter";
import "@mantine/core/styles.css";
import "@mantine/dropzone/styles.css";
import "@mantine/notifications/styles.css";
import "./styles.css";

import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { RouterProvider } from "react-router/dom";

import { headStart } from "./analysis/headStart";
import { queries } from "./api/client";
import { router } from "./routes";
import { cssVariables, theme } from "./theme";

headStart();

createRoot(document.getElementById("root")!).render(
  <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto">
    <QueryClientProvider client={queries}>
      {/* At the top in the middle, they cover no form's button. */}
      <Notifications position="top-center" />
      <RouterProvider router={router} />
    </QueryClientProvider>
  </MantineProvider>,
);
