package dev.dunlin.store;

class SqliteStoreTest extends StoreContract {
    @Override
    Database newDatabase() {
        return Database.sqlite(folder.resolve("dunlin.db"));
    }
}
