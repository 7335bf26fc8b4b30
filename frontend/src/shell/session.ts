import { useLocalStorage } from "@mantine/hooks";

import { api } from "../api/client";

export const useMe = () => api.useQuery("get", "/me", {}, { staleTime: 60_000 });

export const useProjects = () =>
  api.useQuery("get", "/projects", { params: { query: { limit: 1000 } } }, { staleTime: 60_000 });

/** The project that lists show and uploads go to. The layout has loaded the projects already. */
export function useProject() {
  const projects = useProjects().data!.items;
  const [id, choose] = useLocalStorage({ key: "project", getInitialValueInEffect: false });
  return { project: projects.find((each) => each.id === id) ?? projects[0], projects, choose };
}

export function useCanEdit(projectId: string) {
  const role = useProjects().data?.items.find(({ id }) => id === projectId)?.role;
  return role === "editor" || role === "owner";
}
