export default function Thanks() {
  return <p>Your order is on its way.</p>;
}
