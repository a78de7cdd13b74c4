"""The rules by which articles, views and deletions change a store, the same for both stores."""
