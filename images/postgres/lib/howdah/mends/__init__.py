"""Changes to Patroni's internals, each made by importing its module. Check them all at an upgrade of Patroni."""
