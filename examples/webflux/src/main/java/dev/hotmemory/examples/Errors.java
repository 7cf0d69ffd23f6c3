package dev.hotmemory.examples;

import dev.hotmemory.error.MemoryException;
import dev.hotmemory.error.RefusedException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** The memory's errors as HTTP problems. Their messages hold no user's text, so they can be shown. */
@RestControllerAdvice
class Errors {
    @ExceptionHandler
    ProblemDetail problem(MemoryException error) {
        HttpStatus status = error instanceof RefusedException ? HttpStatus.BAD_REQUEST : HttpStatus.SERVICE_UNAVAILABLE;
        return ProblemDetail.forStatusAndDetail(status, error.getMessage());
    }
}
