import { permanentRedirect } from "next/navigation";

export default function Old() {
  permanentRedirect("/about");
}
