import { useView } from "./useView";
import { SearchInput } from "../ui/SearchInput";

/** A search among an analysis's columns. Its text is kept in the address, as `find`. */
export function ColumnSearch() {
  const view = useView();
  return (
    <SearchInput
      name="Find a column"
      defaultValue={view.get("find") ?? ""}
      onSearch={(find) => view.set({ find })}
    />
  );
}
