package dev.hotmemory.backend.hotdata;

import dev.hotmemory.error.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The tables of a database.
 *
 * @param columns by table; none for a table that is declared and was never loaded
 */
record Layout(Map<String, Set<String>> columns) {
    private static final Pattern OURS = Pattern.compile("hotmemory_(state|lease)_v\\d+");

    boolean isLoaded(Table table) {
        return !columns.getOrDefault(table.name(), Set.of()).isEmpty();
    }

    /** Whether we created the database and nothing was ever put into it. */
    boolean isUntouched() {
        return columns.keySet().equals(Table.ALL.stream().map(Table::name).collect(Collectors.toSet()))
                && Table.ALL.stream().noneMatch(this::isLoaded);
    }

    /** What keeps us from using the tables. Until provisioning is {@code finished}, they need not have been loaded. */
    List<String> faults(boolean finished) {
        List<String> faults = new ArrayList<>();
        for (Table table : Table.ALL) {
            boolean required = Table.SHARED.contains(table);
            Set<String> found = columns.get(table.name());
            if (found == null || found.isEmpty()) {
                if (required && (found == null || finished)) {
                    faults.add("the table " + table.name() + (found == null ? " is missing" : " has no columns"));
                }
                continue;
            }
            table.columnNames().stream()
                    .filter(column -> !found.contains(column))
                    .forEach(column -> faults.add(table.name() + " lacks the column " + column));
            found.stream()
                    .filter(column -> !table.columnNames().contains(column))
                    .forEach(column -> faults.add(table.name() + " has the extra column " + column));
        }
        columns.keySet().stream()
                .filter(name -> OURS.matcher(name).matches()
                        && Table.OURS.stream().noneMatch(t -> t.name().equals(name)))
                .forEach(name -> faults.add("the table " + name + " has a newer format than this library reads"));
        return faults;
    }

    static void requireNo(List<String> faults) {
        RefusedException.require(
                faults.isEmpty(),
                "The Hotdata database does not have hotmemory's layout: " + String.join("; ", faults));
    }
}
