package dev.hotmemory.backend.hotdata;

/** A column. All are nullable. Its values are a String, Long, Instant, list of strings or float[], by its type. */
record Column(String name, Type type) {
    static final Column ID = new Column("id", Type.TEXT);

    enum Type {
        TEXT("CAST(NULL AS VARCHAR)"),
        LONG("CAST(NULL AS BIGINT)"),
        TIME("arrow_cast(NULL, " + Sql.TIME_TYPE + ")"),
        TEXTS("CAST(NULL AS VARCHAR[])"),
        VECTOR("CAST(NULL AS REAL[])");

        /** A null of this type. DataFusion fails on some unions whose parts it has to coerce. */
        final String none;

        Type(String none) {
            this.none = none;
        }
    }
}
