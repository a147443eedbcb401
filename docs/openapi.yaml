openapi: 3.1.0
info:
  title: Scotopic
  version: "1"
  license: { name: Apache-2.0, identifier: Apache-2.0 }
  description: >-
    An appliance for computing on encrypted data. api.md explains these routes, and formats.md their binary
    files. An operation's x-roles names all who may use it: "anyone" needs no token, and a client also needs
    its grants. Every GET also answers HEAD.
servers:
  - url: https://{host}
    variables:
      host: { default: "127.0.0.1:8443" }
security:
  - token: []

paths:
  /v1/health:
    get:
      operationId: health
      summary: Say whether the appliance can serve
      x-roles: [anyone]
      security: []
      responses:
        "200": { $ref: "#/components/responses/Health" }
        "503":
          description: Locked, failed, or out of connections
          content:
            application/json:
              schema:
                oneOf: [{ $ref: "#/components/schemas/Health" }, { $ref: "#/components/schemas/Refusal" }]
        default: { $ref: "#/components/responses/Refusal" }
  /v1/health/metrics:
    get:
      operationId: openMetrics
      summary: Count wrong passphrases, in any state
      x-roles: [anyone]
      security: []
      responses:
        "200": { description: The metric, content: { text/plain: {} } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/timing:
    get:
      operationId: timing
      summary: Say what the request before this one on its connection took
      x-roles: [administrator, client]
      responses:
        "200":
          description: Its times on the rtl engine's clock, and its counts if it was a computation
          content:
            application/json:
              schema:
                type: object
                required: [request_ms, ended_ms, stats]
                properties:
                  request_ms: { type: [number, "null"] }
                  ended_ms: { type: [number, "null"] }
                  stats: { oneOf: [{ $ref: "#/components/schemas/Counts" }, { type: "null" }] }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/metrics:
    get:
      operationId: metrics
      summary: Give metrics in Prometheus's text format
      x-roles: [administrator, monitor]
      responses:
        "200":
          description: The metrics
          content: { text/plain: {} }
        default: { $ref: "#/components/responses/Refusal" }

  /v1/qf/decrypt:
    post:
      operationId: decrypt
      summary: Decrypt a ciphertext with a list of keys, or with a set
      x-roles: [administrator, client]
      parameters:
        - name: keys
          in: query
          description: Names of stored keys, parted by commas. Each - stands for the next key file in the body.
          schema: { type: string }
        - { name: set, in: query, description: In place of keys, schema: { $ref: "#/components/schemas/Name" } }
        - { name: constant_time, in: query, schema: { type: boolean, default: false } }
        - $ref: "#/components/parameters/Timeline"
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200":
          description: The scores, or only a label
          content:
            application/json:
              schema:
                oneOf: [{ $ref: "#/components/schemas/Scores" }, { $ref: "#/components/schemas/Label" }]
        default: { $ref: "#/components/responses/Refusal" }
  /v1/qf/decrypt-batch:
    post:
      operationId: decryptBatch
      summary: Decrypt up to 1,024 ciphertexts with a set
      x-roles: [administrator, client]
      parameters:
        - { name: set, in: query, required: true, schema: { $ref: "#/components/schemas/Name" } }
        - { name: constant_time, in: query, schema: { type: boolean, default: false } }
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200":
          description: For each ciphertext, its scores or its label
          content:
            application/json:
              schema:
                type: object
                required: [unranked]
                properties:
                  unranked: { type: boolean }
                  results:
                    type: array
                    items: { $ref: "#/components/schemas/Results" }
                  labels: { type: array, items: { type: [integer, "null"], minimum: 0 } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/pairings:
    post:
      operationId: pairings
      summary: Compute each pairing of a pairs file
      x-roles: [administrator, client]
      parameters: [{ $ref: "#/components/parameters/Pack" }, { $ref: "#/components/parameters/Timeline" }]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200":
          description: Each pair's element of GT, in hex
          content:
            application/json:
              schema:
                type: object
                required: [results, stats, network_instructions]
                properties:
                  results: { type: array, items: { type: string, pattern: "^[0-9a-f]+$" } }
                  stats: { $ref: "#/components/schemas/Counts" }
                  network_instructions: { type: [integer, "null"] }
                  timeline: { $ref: "#/components/schemas/Timeline" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/pairings/check:
    post:
      operationId: checkProduct
      summary: Tell whether the product of a pairs file's pairings is one
      x-roles: [administrator, client]
      parameters: [{ $ref: "#/components/parameters/Pack" }]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema:
                type: object
                required: [is_one, stats]
                properties:
                  is_one: { type: boolean }
                  stats: { $ref: "#/components/schemas/Counts" }
        default: { $ref: "#/components/responses/Refusal" }

  /v1/modular/multiply:
    post:
      operationId: modularMultiply
      summary: Multiply two arrays of integers
      x-roles: [administrator, client]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/modular/power:
    post:
      operationId: modularPower
      summary: Raise integers to unsigned scalars
      x-roles: [administrator, client]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/paillier/encrypt:
    post:
      operationId: paillierEncrypt
      summary: Encrypt plaintexts, with their nonces if those follow
      x-roles: [administrator, client]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/paillier/add:
    post:
      operationId: paillierAdd
      summary: Add ciphertexts or plaintexts to ciphertexts
      x-roles: [administrator, client]
      parameters: [{ $ref: "#/components/parameters/Rerandomise" }]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/paillier/multiply:
    post:
      operationId: paillierMultiply
      summary: Multiply ciphertexts by scalars
      x-roles: [administrator, client]
      parameters: [{ $ref: "#/components/parameters/Rerandomise" }]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/paillier/dot:
    post:
      operationId: paillierDot
      summary: Give the dot product of ciphertexts with each row of scalars
      x-roles: [administrator, client]
      parameters: [{ $ref: "#/components/parameters/Rerandomise" }]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/paillier/rerandomise:
    post:
      operationId: paillierRerandomise
      summary: Give ciphertexts new randomness
      x-roles: [administrator, client]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/paillier/decrypt:
    post:
      operationId: paillierDecrypt
      summary: Decrypt ciphertexts with a private key
      x-roles: [administrator, client]
      parameters: [{ $ref: "#/components/parameters/Key" }]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/distances/squared:
    post:
      operationId: squaredDistances
      summary: Give the encrypted squared distances from a query to a database's rows
      x-roles: [administrator, client]
      parameters:
        - $ref: "#/components/parameters/Key"
        - { name: masked, in: query, schema: { type: boolean, default: false } }
        - { name: constant_time, in: query, schema: { type: boolean, default: false } }
        - { name: deterministic, in: query, schema: { type: boolean, default: false } }
        - { name: slot_bits, in: query, description: Pack the distances, schema: { type: integer } }
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/mife/encrypt:
    post:
      operationId: mifeEncrypt
      summary: Encrypt one user's values, once in each round
      x-roles: [administrator, client]
      parameters:
        - $ref: "#/components/parameters/Key"
        - { name: round, in: query, description: Below 2^64, schema: { type: integer, minimum: 0, default: 0 } }
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/mife/decrypt:
    post:
      operationId: mifeDecrypt
      summary: Give the inner product from every user's ciphertext
      x-roles: [administrator, client]
      parameters: [{ $ref: "#/components/parameters/Key" }]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }

  /v1/polynomials/multiply:
    post:
      operationId: polynomialsMultiply
      summary: Multiply two polynomials modulo X^n + 1 and their q
      x-roles: [administrator, client]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/yashe/add:
    post:
      operationId: yasheAdd
      summary: Add two YASHE ciphertexts or rounded products, if the appliance allows insecure schemes
      x-roles: [administrator, client]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/yashe/rounded-multiply:
    post:
      operationId: yasheRoundedMultiply
      summary: YASHE's RMult, if the appliance allows insecure schemes
      x-roles: [administrator, client]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/yashe/switch-key:
    post:
      operationId: yasheSwitchKey
      summary: YASHE's KeySwitch, if the appliance allows insecure schemes
      x-roles: [administrator, client]
      parameters: [{ $ref: "#/components/parameters/Key" }]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/yashe/multiply:
    post:
      operationId: yasheMultiply
      summary: YASHE's Mult, if the appliance allows insecure schemes
      x-roles: [administrator, client]
      parameters: [{ $ref: "#/components/parameters/Key" }]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/bfv/add:
    post:
      operationId: bfvAdd
      summary: Add two BFV ciphertexts
      x-roles: [administrator, client]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/bfv/multiply:
    post:
      operationId: bfvMultiply
      summary: Multiply two BFV ciphertexts, and relinearise
      x-roles: [administrator, client]
      parameters: [{ $ref: "#/components/parameters/Key" }]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/bfv/evaluate:
    post:
      operationId: bfvEvaluate
      summary: Run a circuit on BFV ciphertexts
      x-roles: [administrator, client]
      parameters: [{ $ref: "#/components/parameters/Key" }]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/yashe/evaluate:
    post:
      operationId: yasheEvaluate
      summary: Run a circuit on YASHE ciphertexts
      x-roles: [administrator, client]
      parameters: [{ $ref: "#/components/parameters/Key" }]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/integers/multiply:
    post:
      operationId: integersMultiply
      summary: Multiply two long integers
      x-roles: [administrator, client]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/integers/reduce:
    post:
      operationId: integersReduce
      summary: Give the first long integer modulo the second
      x-roles: [administrator, client]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/cmnt/encrypt:
    post:
      operationId: cmntEncrypt
      summary: Encrypt bits with a CMNT public key, if the appliance allows insecure schemes
      x-roles: [administrator, client]
      parameters: [{ $ref: "#/components/parameters/Key" }]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/cnt/encrypt:
    post:
      operationId: cntEncrypt
      summary: Encrypt bits with a CNT public key, if the appliance allows insecure schemes
      x-roles: [administrator, client]
      parameters: [{ $ref: "#/components/parameters/Key" }]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Refusal" }

  /v1/packs:
    get:
      operationId: listPacks
      summary: List the loaded microcode packs
      x-roles: [administrator, client]
      responses:
        "200":
          description: The packs
          content:
            application/json:
              schema:
                type: object
                required: [packs]
                properties:
                  packs: { type: array, items: { $ref: "#/components/schemas/Pack" } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/packs/{name}:
    parameters: [{ $ref: "#/components/parameters/Name" }]
    put:
      operationId: putPack
      summary: Check a pack for pairings, and store it
      x-roles: [administrator]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/Pack" }
        "201": { $ref: "#/components/responses/Pack" }
        default: { $ref: "#/components/responses/Refusal" }
    delete:
      operationId: deletePack
      summary: Delete a loaded pack
      x-roles: [administrator]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Refusal" }

  /v1/keys:
    get:
      operationId: listKeys
      summary: List the stored keys that the caller may use
      x-roles: [administrator, client]
      responses:
        "200":
          description: The keys
          content:
            application/json:
              schema:
                type: object
                required: [keys]
                properties:
                  keys: { type: array, items: { $ref: "#/components/schemas/Key" } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/keys/{name}:
    parameters: [{ $ref: "#/components/parameters/Name" }]
    put:
      operationId: putKey
      summary: Check and store a key of any scheme
      x-roles: [administrator]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/Key" }
        "201": { $ref: "#/components/responses/Key" }
        default: { $ref: "#/components/responses/Refusal" }
    delete:
      operationId: deleteKey
      summary: Delete a key
      x-roles: [administrator]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Refusal" }

  /v1/sets:
    get:
      operationId: listSets
      summary: List the sets that the caller may use
      x-roles: [administrator, client]
      responses:
        "200":
          description: The sets
          content:
            application/json:
              schema:
                type: object
                required: [sets]
                properties:
                  sets: { type: array, items: { $ref: "#/components/schemas/Set" } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/sets/{name}:
    parameters: [{ $ref: "#/components/parameters/Name" }]
    put:
      operationId: putSet
      summary: Store function keys as a set, with its whole quota unspent; a projection may come first
      x-roles: [administrator]
      parameters:
        - { name: output, in: query, required: true, schema: { $ref: "#/components/schemas/Output" } }
        - name: quota
          in: query
          description: Needed with output=label
          schema: { type: integer, minimum: 0, maximum: 4294967295 }
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/Set" }
        "201": { $ref: "#/components/responses/Set" }
        default: { $ref: "#/components/responses/Refusal" }
    delete:
      operationId: deleteSet
      summary: Delete a set
      x-roles: [administrator]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Refusal" }

  /v1/tables:
    get:
      operationId: listTables
      summary: List the discrete-log tables
      x-roles: [administrator]
      responses:
        "200":
          description: The tables
          content:
            application/json:
              schema:
                type: object
                required: [tables]
                properties:
                  tables: { type: array, items: { $ref: "#/components/schemas/Table" } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/tables/{curve}:
    parameters: [{ name: curve, in: path, required: true, schema: { type: string } }]
    put:
      operationId: putTable
      summary: Check a table file, and make it the curve's table
      x-roles: [administrator]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "200": { $ref: "#/components/responses/Table" }
        default: { $ref: "#/components/responses/Refusal" }
    post:
      operationId: buildTable
      summary: Build the curve's table on the cores
      x-roles: [administrator]
      parameters:
        - { name: bits, in: query, required: true, schema: { type: integer, minimum: 8, maximum: 27 } }
        - { name: fingerprint_bits, in: query, schema: { type: integer, minimum: 4, maximum: 34, default: 34 } }
        - $ref: "#/components/parameters/Timeline"
      responses:
        "200": { $ref: "#/components/responses/Table" }
        default: { $ref: "#/components/responses/Refusal" }
    delete:
      operationId: deleteTable
      summary: Delete the curve's table
      x-roles: [administrator]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Refusal" }

  /v1/credentials:
    get:
      operationId: listCredentials
      summary: List the credentials
      x-roles: [administrator]
      responses:
        "200":
          description: The credentials
          content:
            application/json:
              schema:
                type: object
                required: [credentials]
                properties:
                  credentials: { type: array, items: { $ref: "#/components/schemas/Credential" } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/credentials/{name}:
    parameters: [{ $ref: "#/components/parameters/Name" }]
    put:
      operationId: putCredential
      summary: Make a credential, or replace its role and grants
      description: Without a token, a credential keeps its own, and a new one gets one from the appliance.
      x-roles: [administrator]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [role]
              properties:
                role: { $ref: "#/components/schemas/Role" }
                grants: { $ref: "#/components/schemas/Grants" }
                token: { $ref: "#/components/schemas/Token" }
      responses:
        "200": { $ref: "#/components/responses/Credential" }
        "201": { $ref: "#/components/responses/Credential" }
        default: { $ref: "#/components/responses/Refusal" }
    delete:
      operationId: revoke
      summary: Revoke a credential, and stop its requests
      x-roles: [administrator]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Refusal" }

  /v1/settings:
    get:
      operationId: settings
      summary: Give the settings
      x-roles: [administrator]
      responses:
        "200": { $ref: "#/components/responses/Settings" }
        default: { $ref: "#/components/responses/Refusal" }
    put:
      operationId: putSettings
      summary: Replace the settings; one that is left out returns to its default
      x-roles: [administrator]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Settings" }
      responses:
        "200": { $ref: "#/components/responses/Settings" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/audit:
    get:
      operationId: readAudit
      summary: Give up to 200 entries of the audit log
      x-roles: [administrator]
      parameters: [{ name: after, in: query, schema: { type: integer, minimum: 0, default: 0 } }]
      responses:
        "200":
          description: The entries that follow the one with that sequence number
          content:
            application/json:
              schema:
                type: object
                required: [entries, more]
                properties:
                  entries: { type: array, items: { $ref: "#/components/schemas/AuditEntry" } }
                  more: { type: boolean }
        default: { $ref: "#/components/responses/Refusal" }
    delete:
      operationId: trimAudit
      summary: Remove the audit log's entries up to a sequence number
      x-roles: [administrator]
      parameters: [{ name: through, in: query, required: true, schema: { type: integer, minimum: 0 } }]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Refusal" }

  /v1/unlock:
    post:
      operationId: unlock
      summary: Open the store of a locked appliance
      x-roles: [anyone]
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [passphrase, entropy]
              properties:
                passphrase: { $ref: "#/components/schemas/Passphrase" }
                entropy: { $ref: "#/components/schemas/Entropy" }
                time: { type: [integer, "null"], description: "Seconds since 1970, for the audit log" }
                newest: { type: string, description: The last Scotopic-Card header that the caller has had of this card }
                accept_older: { type: boolean, default: false }
                device_key: { $ref: "#/components/schemas/DeviceKey" }
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/lock:
    post:
      operationId: lock
      summary: Forget all keys and credentials until the next unlock
      x-roles: [administrator]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/restart:
    post:
      operationId: restart
      summary: Lock, and start again
      x-roles: [administrator]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/certificate:
    get:
      operationId: certificate
      summary: Describe the certificate in force
      x-roles: [administrator]
      responses:
        "200":
          description: The certificate
          content: { application/json: { schema: { $ref: "#/components/schemas/Certificate" } } }
        default: { $ref: "#/components/responses/Refusal" }
    put:
      operationId: putCertificate
      summary: Install a chain for the next key, or for the present one
      x-roles: [administrator]
      requestBody: { description: The appliance's own certificate first, required: true, content: { application/x-pem-file: {} } }
      responses:
        "200":
          description: It is in force
          content: { application/json: { schema: { $ref: "#/components/schemas/Certificate" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/certificate/key:
    post:
      operationId: nextKey
      summary: Make the next key, unless one awaits its certificate
      x-roles: [administrator]
      responses:
        "200": { description: Its uncompressed point on P-256, content: { application/octet-stream: {} } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/certificate/signature:
    post:
      operationId: signWithNextKey
      summary: Sign with the next key
      x-roles: [administrator]
      requestBody: { description: The signed part of a certificate or a request in DER, required: true, content: { application/octet-stream: {} } }
      responses:
        "200": { description: ECDSA with SHA-256 in DER, content: { application/octet-stream: {} } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/network:
    get:
      operationId: network
      summary: Give the network settings for the next start
      x-roles: [administrator]
      responses:
        "200":
          description: The settings
          content: { application/json: { schema: { $ref: "#/components/schemas/Network" } } }
        default: { $ref: "#/components/responses/Refusal" }
    put:
      operationId: putNetwork
      summary: Replace them
      x-roles: [administrator]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Network" } } }
      responses:
        "200":
          description: The settings
          content: { application/json: { schema: { $ref: "#/components/schemas/Network" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/noise:
    get:
      operationId: noise
      summary: Give raw samples of the noise source
      x-roles: [administrator]
      parameters:
        - { name: samples, in: query, schema: { type: integer, minimum: 1, maximum: 1000000, default: 1000000 } }
      responses:
        "200": { description: A byte for each, content: { application/octet-stream: {} } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/passphrase:
    post:
      operationId: changePassphrase
      summary: Encrypt the store afresh under a new passphrase
      x-roles: [administrator]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [passphrase, new_passphrase]
              properties:
                passphrase: { $ref: "#/components/schemas/Passphrase" }
                new_passphrase: { $ref: "#/components/schemas/Passphrase" }
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/backup:
    post:
      operationId: backup
      summary: Give the keys, sets, credentials and settings, encrypted
      x-roles: [administrator]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [passphrase, backup_passphrase]
              properties:
                passphrase: { $ref: "#/components/schemas/Passphrase" }
                backup_passphrase: { $ref: "#/components/schemas/Passphrase" }
      responses:
        "200":
          description: The backup
          content: { application/octet-stream: {} }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/restore:
    post:
      operationId: restore
      summary: Replace the keys, sets, settings and all credentials but the caller's
      description: The body is a JSON object with backup_passphrase and entropy, and then the backup.
      x-roles: [administrator]
      requestBody: { $ref: "#/components/requestBodies/Files" }
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Refusal" }

components:
  securitySchemes:
    token: { type: http, scheme: bearer }

  parameters:
    Name: { name: name, in: path, required: true, schema: { $ref: "#/components/schemas/Name" } }
    Timeline: { name: timeline, in: query, schema: { type: boolean, default: false } }
    Rerandomise: { name: rerandomise, in: query, schema: { type: boolean, default: false } }
    Key:
      name: key
      in: query
      required: true
      description: The name of a stored key, or - for a key file at the start of the body
      schema: { type: string }
    Pack: { name: pack, in: query, description: Run on this loaded pack, schema: { $ref: "#/components/schemas/Name" } }

  requestBodies:
    Files:
      description: Binary files, one after another
      required: true
      content: { application/octet-stream: {} }

  responses:
    Done: { description: It is done }
    File:
      description: One binary file
      headers:
        Scotopic-Costs:
          required: true
          content: { application/json: { schema: { $ref: "#/components/schemas/Costs" } } }
      content: { application/octet-stream: {} }
    Refusal:
      description: A refusal; api.md lists the statuses and codes
      headers:
        Retry-After: { description: With 429 and the code busy, schema: { type: integer } }
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Refusal" }
    Health:
      description: Operational
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Health" }
    Key:
      description: Stored; 201 if it is new
      content:
        application/json:
          schema:
            type: object
            required: [key, stats]
            properties:
              key: { $ref: "#/components/schemas/Key" }
              stats: { $ref: "#/components/schemas/Counts" }
    Set:
      description: Stored; 201 if it is new
      content:
        application/json:
          schema:
            type: object
            required: [set, stats]
            properties:
              set: { $ref: "#/components/schemas/Set" }
              stats: { $ref: "#/components/schemas/Counts" }
    Pack:
      description: Stored; 201 if it is new
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Pack" }
    Table:
      description: The curve's new table
      content:
        application/json:
          schema:
            type: object
            required: [table, stats]
            properties:
              table: { $ref: "#/components/schemas/Table" }
              stats: { $ref: "#/components/schemas/Counts" }
              timeline: { $ref: "#/components/schemas/Timeline" }
    Credential:
      description: Stored; 201 if it is new. It has a token only if the appliance made one.
      content:
        application/json:
          schema:
            type: object
            required: [credential]
            properties:
              credential: { $ref: "#/components/schemas/Credential" }
              token: { $ref: "#/components/schemas/Token" }
    Settings:
      description: The settings
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Settings" }

  schemas:
    Name: { type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$" }
    Token: { type: string, pattern: "^[0-9a-f]{64}$" }
    Passphrase: { type: string, description: 12 to 1024 bytes of UTF-8 }
    Entropy: { type: string, description: 32 to 1024 bytes of fresh random text }
    Integer: { type: string, pattern: "^[+-]?[0-9]+$" }
    Role: { enum: [administrator, client, monitor] }
    Output: { enum: [scores, label] }
    Cause:
      type: object
      required: [code, message]
      properties:
        code: { type: string, pattern: "^[a-z_]+$" }
        message: { type: string }
    Refusal:
      type: object
      additionalProperties: false
      required: [error]
      properties:
        error: { $ref: "#/components/schemas/Cause" }
    Health:
      type: object
      required: [state, engine, cores, curves, insecure, limits]
      properties:
        state: { enum: [locked, operational, failed] }
        engine: { type: string }
        chip: { type: string, description: "`zynqmp` or `zynq7000`, whose rates stand behind `device_ms`" }
        cores: { type: integer }
        curves: { type: array, items: { type: string } }
        insecure: { type: boolean, description: Whether it was provisioned to allow YASHE and the integer schemes }
        card: { type: string, description: The name in its mark }
        building:
          description: A table that it is building for its keys
          type: object
          required: [curve, bits, entries]
          properties: { curve: { type: string }, bits: { type: integer }, entries: { type: integer } }
        error: { $ref: "#/components/schemas/Cause" }
        limits:
          type: object
          required:
            [dimension, key_entries, keys_per_request, pairs, result_bound, stored_keys, body_bytes, connections, idle_seconds]
          properties:
            dimension: { type: integer }
            key_entries: { type: integer }
            keys_per_request: { type: integer }
            pairs: { type: integer }
            result_bound: { $ref: "#/components/schemas/Integer" }
            stored_keys: { type: integer }
            body_bytes: { type: integer }
            connections: { type: integer }
            idle_seconds: { type: integer }
    Counts:
      type: object
      required: [engine, fabric_cycles, firmware_instructions, table_probes, device_ms]
      properties:
        engine: { type: string }
        fabric_cycles: { type: integer }
        firmware_instructions: { type: [integer, "null"] }
        table_probes: { type: integer }
        device_ms: { type: [number, "null"], description: Derived from the counts }
    Costs:
      type: object
      required: [stats, setup, network_instructions, constant_time]
      properties:
        constant_time: { type: boolean }
        stats: { $ref: "#/components/schemas/Counts" }
        setup: { $ref: "#/components/schemas/Counts" }
        network_instructions: { type: [integer, "null"] }
    Timeline: { type: array, items: { $ref: "#/components/schemas/Counts" } }
    Results:
      type: array
      items:
        oneOf: [{ $ref: "#/components/schemas/Integer" }, { type: "null" }]
    Scores:
      type: object
      required: [results, network_instructions, stats, setup]
      properties:
        results: { $ref: "#/components/schemas/Results" }
        unranked: { type: boolean, description: Present if the largest result is not the set's answer }
        network_instructions: { type: [integer, "null"] }
        stats: { $ref: "#/components/schemas/Counts" }
        setup: { $ref: "#/components/schemas/Counts" }
        timeline: { $ref: "#/components/schemas/Timeline" }
        hold:
          type: object
          required: [deadline_ms, wait_ms]
          properties:
            deadline_ms: { type: number }
            wait_ms: { type: number }
    Label:
      type: object
      required: [label]
      properties:
        label: { type: integer, minimum: 0 }
    Key:
      type: object
      required: [name, kind, setup_id]
      if: { properties: { kind: { const: qf-key } } }
      then: { required: [curve, "n", diagonal, result_bound, weight_bound, constant_time] }
      properties:
        name: { $ref: "#/components/schemas/Name" }
        kind: { type: string, description: "qf-key, or the name in the header of another scheme's file" }
        details: { type: object, additionalProperties: { type: string } }
        curve: { type: string }
        "n": { type: integer }
        diagonal: { type: boolean }
        result_bound: { $ref: "#/components/schemas/Integer" }
        weight_bound: { type: [integer, "null"] }
        constant_time: { type: boolean }
        setup_id: { type: [string, "null"] }
    Set:
      type: object
      required: [name, keys, curve, "n", projected_n, output, constant_time, quota, spent]
      properties:
        name: { $ref: "#/components/schemas/Name" }
        keys: { type: integer }
        curve: { type: string }
        "n": { type: integer }
        projected_n: { type: [integer, "null"] }
        output: { $ref: "#/components/schemas/Output" }
        constant_time: { type: boolean }
        quota: { type: [integer, "null"] }
        spent: { type: integer }
    Pack:
      type: object
      required: [name, curve, pairing_cycles]
      properties:
        name: { $ref: "#/components/schemas/Name" }
        curve: { type: string }
        pairing_cycles: { type: integer }
    Table:
      type: object
      required: [curve, bits, fingerprint_bits]
      properties:
        curve: { type: string }
        bits: { type: integer }
        fingerprint_bits: { type: integer }
    Grants:
      type: object
      additionalProperties: false
      properties:
        operations:
          type: array
          items:
            enum:
              - decrypt
              - own_keys
              - pairings
              - modular
              - paillier
              - paillier_decrypt
              - masked_distances
              - read_database
              - mife_encrypt
              - mife_decrypt
              - lattice
              - integers
        keys: { type: array, items: { $ref: "#/components/schemas/Name" } }
        sets: { type: array, items: { $ref: "#/components/schemas/Name" } }
        "on":
          description: Further operations, each with the keys for it alone. Those in `keys` are for each of `operations`.
          type: object
          additionalProperties: { type: array, items: { $ref: "#/components/schemas/Name" } }
    DeviceKey: { enum: [efuses, tpm, none] }
    Certificate:
      type: object
      required: [certificate, expires, device_key, key_exposed]
      properties:
        certificate: { type: string, description: DER in hex }
        expires: { type: integer, description: Seconds since 1970 }
        device_key: { $ref: "#/components/schemas/DeviceKey" }
        key_exposed: { type: boolean, description: Whether its key lay on the card in the clear before it was sealed }
    Network:
      type: object
      required: [mac, address]
      properties:
        mac: { type: array, items: { type: integer }, minItems: 6, maxItems: 6 }
        address:
          description: Null stands for DHCP
          oneOf:
            - type: "null"
            - type: object
              required: [address, prefix_bits]
              properties: { address: { type: string }, prefix_bits: { type: integer }, gateway: { type: [string, "null"] } }
    Credential:
      type: object
      required: [name, role, grants]
      properties:
        name: { $ref: "#/components/schemas/Name" }
        role: { $ref: "#/components/schemas/Role" }
        grants: { $ref: "#/components/schemas/Grants" }
    Settings:
      type: object
      additionalProperties: false
      properties:
        search_steps: { type: integer, minimum: 1, maximum: 4294967295, default: 268435456 }
    AuditEntry:
      type: object
      required: [sequence, time, actor, address, action, subject]
      properties:
        sequence: { type: integer }
        time: { type: [integer, "null"] }
        actor: { type: [string, "null"] }
        address: { type: [string, "null"] }
        action: { type: string }
        subject: { type: string }
