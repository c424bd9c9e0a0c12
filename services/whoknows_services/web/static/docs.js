// The REST API's reference. With no validator, Swagger UI calls no other host.

SwaggerUIBundle({ url: "openapi.json", dom_id: "#docs", validatorUrl: null });
