import { useNavigate } from "react-router";

import { useMe, useProject } from "../shell/session";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";
import { PasswordForm } from "./PasswordForm";

/** Where an invitation or a reset leads. Its link is now spent, so a password is the way back. */
export function WelcomePage() {
  const me = useMe().data!;
  const { projects, choose } = useProject();
  const navigate = useNavigate();

  function enter() {
    const shared = projects.find(({ home_of }) => home_of !== me.id);
    if (shared) choose(shared.id);
    void navigate("/", { replace: true });
  }

  return (
    <Page title={`Welcome, ${me.name}`}>
      <Panel
        maw={480}
        title="Choose a password"
        description={`Your link works only once. Next time, sign in as ${me.email} with this password.`}
      >
        <PasswordForm me={me} onDone={enter} />
      </Panel>
    </Page>
  );
}
