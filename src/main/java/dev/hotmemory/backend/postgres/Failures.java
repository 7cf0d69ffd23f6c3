package dev.hotmemory.backend.postgres;

import dev.hotmemory.error.MemoryException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import io.r2dbc.postgresql.api.ErrorDetails;
import io.r2dbc.postgresql.api.PostgresqlException;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Turns the driver's errors into the library's. The server's messages can quote a row, so only their codes pass. */
final class Failures {
    private Failures() {}

    static MemoryException of(Throwable error) {
        if (error instanceof MemoryException ours) {
            return ours;
        }
        if (error instanceof TimeoutException) {
            return new UnavailableException("Postgres did not answer within the backend's timeout");
        }
        return reply(error)
                .map(reply -> of(reply.getCode()))
                .orElseGet(() -> new UnavailableException("Postgres could not be reached", error));
    }

    private static MemoryException of(String code) {
        String state = " (SQLSTATE " + code + ")";
        return switch (code) {
            case "55P03", "40P01", "40001", "23505" ->
                new OverloadedException("Other writers hold what this call needs" + state);
            case "53300" -> new OverloadedException("Postgres has no connection to spare" + state);
            case "53100" -> new UnavailableException("The disk of Postgres is full" + state);
            case "25006" -> new UnavailableException("Postgres is read-only; writes need the primary" + state);
            case "28000", "28P01" ->
                new RefusedException(
                        "Postgres refused the login. Check the user, the password and pg_hba.conf" + state);
            case "3D000" -> new RefusedException("The Postgres database does not exist. Create it first" + state);
            case "42501" ->
                new RefusedException("The Postgres user lacks a right. Grant it USAGE on the memory's schema, and"
                        + " SELECT, INSERT, UPDATE and DELETE on all its tables" + state);
            case "3F000", "42P01", "42703", "42883" ->
                new RefusedException(
                        "The memory's Postgres schema was dropped or changed, or is something else's" + state);
            default ->
                code.startsWith("22") || code.startsWith("54")
                        ? new RefusedException("Postgres cannot take one of the values" + state)
                        : new UnavailableException("Postgres failed" + state);
        };
    }

    /** Whether the server itself said that the statement failed, so that its transaction rolled back. */
    static boolean isRollback(Throwable error) {
        // Classes 08 and 57 come from a proxy that lost the server, or from a server that is ending the session.
        return reply(error)
                .filter(reply -> !reply.getCode().matches("(08|57|58|XX).*"))
                .filter(reply -> "ERROR".equals(reply.getSeverityNonLocalized()))
                .isPresent();
    }

    /** The SQLSTATE that the server answered with, or the empty text. */
    static String code(Throwable error) {
        return reply(error).map(ErrorDetails::getCode).orElse("");
    }

    private static Optional<ErrorDetails> reply(Throwable error) {
        return Stream.iterate(error, cause -> cause != null && !(cause instanceof MemoryException), Throwable::getCause)
                .limit(10)
                .filter(PostgresqlException.class::isInstance)
                .map(cause -> ((PostgresqlException) cause).getErrorDetails())
                .findFirst();
    }
}
