import { TextInput } from "@mantine/core";

import { api, INLINE_ERROR, queries } from "../api/client";
import { useMe, useProject } from "../shell/session";
import { DialogButton } from "../ui/dialogs";
import { Form } from "../ui/Form";
import { ManageMenu } from "../ui/ManageMenu";
import { Page } from "../ui/Page";
import { Members } from "./Members";

/** The chosen project, and who is in it. */
export function TeamPage() {
  const me = useMe().data!;
  const { project } = useProject();
  return (
    <Page
      title={project.name}
      subtitle={
        project.home_of === me.id
          ? "Your personal project. Only the people below can see what is in it."
          : "Only the people below can see this project’s datasets and maps."
      }
      actions={
        <>
          <DialogButton look="secondary" label="New project">
            {(close) => <NewProject close={close} />}
          </DialogButton>
          {project.role === "owner" && (
            <ManageMenu key={project.id} collection="/projects" thing={project} />
          )}
        </>
      }
    >
      <Members key={project.id} project={project} />
    </Page>
  );
}

function NewProject({ close }: { close: () => void }) {
  const { choose } = useProject();
  const create = api.useMutation("post", "/projects", {
    ...INLINE_ERROR,
    async onSuccess({ id }) {
      await queries.invalidateQueries({ queryKey: ["get", "/projects"] });
      choose(id);
      close();
    },
  });
  return (
    <Form
      mutation={create}
      submit="Make project"
      onSubmit={({ name }) => create.mutate({ body: { name } })}
    >
      <TextInput name="name" label="Name" required data-autofocus />
    </Form>
  );
}
