<p>We save and swap seeds.</p>
