"""Parts of acts. They run under the lock, and leave rights to the act that calls them."""
