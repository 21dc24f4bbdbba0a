export default function About() {
  return <p>We save and swap seeds.</p>;
}
